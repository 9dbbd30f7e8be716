#pragma once

#include <map>
#include <optional>

#include "scanners/sources/storage.h"

namespace statefsck::ldb {

// The files of a database, by the number in their names.
struct DatabaseFiles {
  explicit DatabaseFiles(const std::vector<Child>& children);

  bool IsDatabase() const {
    return !manifests.empty() || !tables.empty() || (has_current && !logs.empty());
  }
  uint64_t GetMaxFileNumber() const;

  std::map<uint64_t, std::string> tables, logs, manifests;
  bool has_current = false;
  bool is_rocksdb = false;
};

// Verifies every file and reads all recoverable records. Does not modify `directory`.
Storage OpenDatabase(const SourceDirectory& directory);

// Returns whether another process holds the lock on `file`, an open LOCK file. If not and `acquire`
// is set, acquires it. Returns the error message if the lock cannot be queried.
std::expected<bool, std::string> IsLockedByOthers(int file, bool acquire);

}  // namespace statefsck::ldb
