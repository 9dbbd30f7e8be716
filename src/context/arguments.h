#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// Groups of command-line arguments that several commands share. A value that was not given is
// empty.
namespace statefsck {

// How to find and open stores, and the settings with which their daemons will start.
struct StoreArguments {
  bool takes_store = false;  // False for a command that takes its store from a plan or a journal.
  std::vector<std::string> locations;
  std::string store;  // Selects among the stores at `locations`.
  std::string at;
  bool quick = false;
  bool deleted = false;  // Also find stores that exist only in a storage's history.

  std::string conf;
  std::string hadoop;
  std::string spark;
  std::string now;
  int64_t max_buffer = 0;
  std::vector<std::string> evidence;
  bool assume_lost = false;
  bool assume_stopped = false;

  std::vector<std::string> zookeeper_log_directories;
  std::string zookeeper_auth_file;
  std::string hdfs_user;
  std::string ca_file;
};

struct SelectorArguments {
  std::string keep, older_than, trim_diagnostics;
  std::vector<std::string> users, queues, states, id_files;
  bool expired_tokens = false;
};

// The options of `repair` that control how apps are repaired.
struct AppRepairArguments {
  std::vector<std::string> kill;
  std::vector<std::string> app_queues;
  bool no_rebuild = false;
};

}  // namespace statefsck
