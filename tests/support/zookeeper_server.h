#pragma once

#include <memory>
#include <string>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace statefsck::test {

// A real ZooKeeper on loopback, standalone or an ensemble. It is stopped with SIGKILL, so its files
// are in the state that a crash leaves.
class ZooKeeperServer {
 public:
  struct StartOptions {
    std::string version = "3.9.4";
    ArgumentList data_directories;  // One per member. Default: one empty directory.
    std::string log_directory;
    ArgumentList java_options;
    std::string settings;  // Lines for its configuration file.
  };

  // Returns once every member serves clients. Throws if one exits.
  explicit ZooKeeperServer(StartOptions options);

  void KillMember(size_t member_index) { members_.at(member_index).reset(); }
  const std::string& GetHosts(size_t member_index = 0) const { return hosts_.at(member_index); }
  std::string GetUrl(size_t member_index = 0) const { return "zk://" + GetHosts(member_index); }

 private:
  TemporaryDirectory temporary_directory_;
  ArgumentList hosts_;
  std::vector<std::unique_ptr<Daemon>> members_;
};

// Returns the server that all tests of a process share, each under a separate path.
const ZooKeeperServer& GetSharedZooKeeper();

}  // namespace statefsck::test
