#pragma once

#include "scanners/discovery/storage_candidate.h"

namespace statefsck {

// Returns `path` with every digit replaced by 0, which is equal for the backups of one series.
std::string GetSeriesKey(std::string_view path);

// The backups in a local directory, other than its storage candidates.
struct BackupSearchResult {
  std::vector<std::string> files;  // Archives, snapshots and exports, as locations.
  std::vector<std::string>
      empty_backups;  // Paths without a store whose series key matches a path with one.
};

// `others` are the files and directories outside `candidates`, by their path in `top.files`.
BackupSearchResult FindBackups(const SourceDirectory& top,
                               std::span<const StorageCandidate> candidates,
                               std::span<const Child> others);

}  // namespace statefsck
