#pragma once

#include <span>
#include <string_view>

#include "scanners/sources/storage.h"

namespace statefsck {

// The properties that generic code needs to find, name and create the stores of one kind. There is
// one constant for each kind. An empty name or a null function means "not applicable".
struct StoreKind {
  StoreAddress::Daemon id;
  std::string_view daemon_name;

  // The name that the daemon appends to its configured path, on each backend.
  std::string_view filesystem_root;
  std::string_view zookeeper_root;
  std::string_view leveldb_root;
  // Without `filesystem_root`: the name of the directory that `copy` creates.
  std::string_view default_directory;
  // Without `zookeeper_root`: the child znode that identifies a root.
  std::string_view marker_znode;
  // The daemon's default for the configured path on a server.
  std::string_view default_remote_path;
  bool supports_hdfs = false;

  // A znode that keeps the daemon from starting, which marks an unfinished copy.
  std::string_view copy_guard;
  // A file that every store has. A new record gets its mode and replication.
  std::string_view version_path;
  // A record that every start of the daemon increments, and that undo must never lower.
  std::string_view epoch_path;

  // Whether the directory or znode `name` with `children` is a root.
  bool (*is_root)(std::string_view name, std::span<const Child> children) = nullptr;
  // Whether `directory`, which matched no `is_root` and is no database, contains records.
  bool (*contains_records)(const SourceDirectory& directory,
                           std::span<const Child> children) = nullptr;
  // Whether a LevelDB database holds keys of this kind.
  bool (*owns_database)(const Source& database) = nullptr;
  // Whether empty data at `path` in a ZooKeeper text export stands for null.
  bool (*is_null_when_empty)(std::string_view path) = nullptr;
};

// Every kind, in order of precedence. src/registry/registry.cc defines these.
std::span<const StoreKind* const> GetStoreKinds();
const StoreKind& GetStoreKind(StoreAddress::Daemon id);

}  // namespace statefsck
