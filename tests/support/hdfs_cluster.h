#pragma once

#include <string>

#include "tests/support/temporary_store.h"

namespace statefsck::test {

// A real HDFS on loopback, with an optional ResourceManager and NodeManager. cluster/README.md
// lists the supported requests.
class HdfsCluster {
 public:
  explicit HdfsCluster(const ArgumentList& features = {});
  HdfsCluster(const HdfsCluster&) = delete;
  HdfsCluster& operator=(const HdfsCluster&) = delete;
  ~HdfsCluster() { daemon_.CloseInputAndWait(); }

  // Both throw if the harness or the shell command fails.
  Json SendCommand(const std::string& command, Json fields = Json::object());
  std::string RunHdfsShell(const ArgumentList& arguments);

  // Replaces /rmstore, the configured store location, with a copy of the local `directory`.
  void LoadStore(const std::string& directory);

  const Json& GetInfo() const { return info_; }
  std::string GetUrl() const {
    return "webhdfs://" + info_["web"][0].get<std::string>() + "/rmstore";
  }
  ArgumentList GetConfOptions() const { return {"--conf", info_["conf"]}; }
  const TemporaryDirectory& GetTemporaryDirectory() const { return temporary_directory_; }

  static std::string GetStorePath(const std::string& path) {
    return "/rmstore/FSRMStateRoot/" + path;
  }

 private:
  TemporaryDirectory temporary_directory_;
  Daemon daemon_;
  Json info_;
};

}  // namespace statefsck::test
