#pragma once

#include <string>
#include <vector>

#include "scanners/core/error.h"
#include "scanners/sources/storage.h"
#include "scanners/sources/store_kind.h"
#include "scanners/zookeeper/data_directory.h"
#include "scanners/zookeeper/history.h"

namespace statefsck {

// The directory that a file system's own fsck keeps at a mount point.
inline constexpr std::string_view kLostAndFoundName = "lost+found";

// A new store is written in a directory with such a name, and moved out of it once it is complete.
inline std::string GetStagingName(std::string_view name) {
  return fmt::format(".{}.statefsck", name);
}
inline bool IsStagingName(std::string_view name) {
  return name.starts_with('.') && name.ends_with(".statefsck");
}

// Options for finding and opening the stores at a location.
struct ConnectionOptions {
  std::vector<std::string> zookeeper_log_directories;  // One for each data directory, in order.
  std::string zookeeper_credentials;                   // "user:password". Never printed.
  HdfsAccess hdfs;
  bool quick = false;  // Do not read files on HDFS.
  // If it is set, a directory without any record is an empty store of this kind.
  const StoreKind* expected_kind = nullptr;
  bool with_backups = false;    // Also search the archives and exports in a directory.
  bool with_deleted = false;    // Also find stores that exist only in ZooKeeper's logs.
  bool assume_stopped = false;  // Write even if a check for a running daemon is inconclusive.
  std::optional<zookeeper::RestorePoint> at;
  // The options that gave `zookeeper_login`, each with a leading space, for suggested commands.
  std::string credential_options;
};

// A location that may contain stores, found but not yet opened.
struct StorageCandidate {
  enum class Kind : uint8_t {
    kFiles,
    kLevelDb,
    kZooKeeperFiles,
    kZooKeeperServer,
    kSavedTree,
    kHdfs
  };

  Kind kind;
  std::string argument;  // The command-line location at or above it.
  SourceDirectory directory;
  std::vector<zookeeper::DataDirectory> members;
  std::optional<zookeeper::MemberState> saved_tree;
  bool has_siblings = false;              // `argument` also contains other candidates.
  const StoreKind* store_kind = nullptr;  // Known before opening only for kFiles.
};

// A subtree that a search could not list, and that may hold stores.
struct SearchFailure {
  std::string path;
  ReadError error;
};

// The results of a directory search other than candidates.
struct SearchDetails {
  std::vector<Child> others;            // The paths outside the candidates.
  std::vector<SearchFailure> failures;  // With display paths.
};

// Returns the candidates at or below `location`, in path order, and sets `files` to the file tree
// that was searched. Throws if `location` cannot be read, or if a directory below it cannot be
// listed and `details` is null.
std::vector<StorageCandidate> FindStorageCandidates(const std::string& location,
                                                    SourceDirectory& files,
                                                    SearchDetails* details = nullptr);

Error ToError(const SearchFailure& failure);

// Throws an Error that names the supported schemes if `location` is an unsupported URL.
void RequireKnownScheme(const std::string& location);

// Assigns each data directory its logs, and merges the members of an ensemble into one candidate.
void JoinZooKeeperCandidates(std::vector<StorageCandidate>& candidates,
                             const ConnectionOptions& access);

// Calls `is_root` for each path below `start`, and does not descend where it returns true. Appends
// each subtree that it could not search to `failures`.
void FindRoots(const Source& source, const std::string& start, std::vector<SearchFailure>& failures,
               const std::function<bool(const std::string& path,
                                        const std::vector<Child>& children)>& is_root);

}  // namespace statefsck
