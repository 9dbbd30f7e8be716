#pragma once

#include "formats/zookeeper/snapshot.h"
#include "scanners/zookeeper/data_directory.h"

namespace statefsck::zookeeper {

// The snapshot that a replay starts from. `file.name` is empty if there is none.
struct BaseSnapshot {
  NumberedFile file;
  std::shared_ptr<TreeSource> source;
  SnapshotSummary summary;
};

// Returns the decompressed content of `file`, or null if decompression fails.
std::shared_ptr<const Blob> OpenSnapshot(const SourceDirectory& directory,
                                         const NumberedFile& file);

// Returns an empty tree if `decompressed` is null.
BaseSnapshot LoadSnapshot(const std::shared_ptr<const Blob>& decompressed, NumberedFile file);
BaseSnapshot LoadSnapshot(const SourceDirectory& directory, const NumberedFile& file);

// Returns whether `logs` start at the server's first transaction.
bool StartsAtFirstZxid(std::span<const NumberedFile> logs);

struct Replay {
  std::shared_ptr<const TreeSource>
      served_tree;  // Set only if the server would skip valid entries.
  bool has_digests = false;
  bool reached_limit = false;
};

// Applies every valid transaction after `base_snapshot`, up to `max_zxid`, to its tree. Reports
// corruption and zxid gaps in `findings`.
Replay ReplayLogs(const BaseSnapshot& base_snapshot, const SourceDirectory& directory,
                  std::span<const NumberedFile> logs, Findings& findings,
                  int64_t max_zxid = INT64_MAX);

}  // namespace statefsck::zookeeper
