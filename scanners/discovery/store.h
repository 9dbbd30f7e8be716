#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "formats/hdfs/shell_output.h"
#include "formats/plan/plan.pb.h"
#include "scanners/core/error.h"
#include "scanners/discovery/storage_candidate.h"
#include "scanners/hdfs/hdfs_source.h"
#include "scanners/zookeeper/ensemble.h"
#include "scanners/zookeeper/server_source.h"

namespace statefsck {

// One daemon's recovery state.
struct Store {
  std::string location;                // The display location.
  std::vector<std::string> arguments;  // The command-line locations that open it.
  bool has_siblings = false;           // `arguments` also match other stores.
  StoreAddress address;
  ConnectionOptions access;
  std::shared_ptr<const Source> source;  // Its paths are relative to the store's root.
  Metadata directory_metadata;           // Of the local or archived directory that holds its files.

  // For a ZooKeeper store, one is set: the loaded files, or the running ensemble.
  std::shared_ptr<const zookeeper::Ensemble> ensemble;
  std::shared_ptr<const zookeeper::ServerSource> server;
  // The store's path on HDFS, also set for a local copy; and the HDFS source, if connected.
  std::string hdfs_root;
  std::shared_ptr<const hdfs::HdfsSource> hdfs;

  const StoreKind& GetKind() const { return GetStoreKind(address.daemon()); }
  std::string_view GetDaemonName() const { return GetKind().daemon_name; }
};

// Overlays `output` on the local `copy`, so that it represents the original store on HDFS.
void JoinWithEvidence(Store& copy, const hdfs::ShellOutput& output);

// Returns the HDFS snapshots of `store`, newest first.
std::vector<Store> FindSnapshots(const Store& store);

// Calls `on_store` for each store at or below `locations`, sequentially. An Error in opening or
// visiting one, or a location without a store, goes to `on_error`, and the iteration continues.
void ForEachStore(std::span<const std::string> locations, const ConnectionOptions& access,
                  const std::function<void(Store)>& on_store,
                  const std::function<void(const std::string& location, const Error&)>& on_error);

// As ForEachStore(), but throws the first Error.
std::vector<Store> FindStores(std::span<const std::string> locations,
                              const ConnectionOptions& access);

// Describes the last recursive delete of `root` in `source`, with the command that restores it.
std::optional<std::string> DescribeDeletion(const Source& source, std::string_view root,
                                            const Store& store);

// Returns the daemon's view of all entries at `locations`, whether or not they form a store, and
// the location's path within that source.
std::pair<std::shared_ptr<const Source>, std::string> OpenRaw(
    std::span<const std::string> locations, const ConnectionOptions& access);

// Returns a new store of `kind` on the server that `url` names. Its root is `default_root` if `url`
// has no path, and otherwise that path, extended by the kind's root name unless it ends in that.
Store OpenDestination(const std::string& url, const StoreKind& kind, std::string_view default_root,
                      const ConnectionOptions& access);

// Opens the store at `address`, from a plan or journal. Throws if it no longer exists.
Store OpenStore(const StoreAddress& address, const ConnectionOptions& access);

}  // namespace statefsck
