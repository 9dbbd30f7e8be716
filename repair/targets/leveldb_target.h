#pragma once

#include "repair/targets/directory_target.h"

namespace statefsck {

// A LevelDB database. The library writes to a MemoryEnv, whose changed files then go to disk.
class LevelDbTarget : public DirectoryTarget {
 public:
  explicit LevelDbTarget(const std::string& path);

  DirectoryChangeList Encode(const Store& store, const Changes& changes,
                             bool rewrite) const override;

 private:
  Descriptor database_lock_;
};

// Returns the files of a new database with the entries of `content`, numbered from `first_number`.
FileContentList EncodeDatabase(const Source& content, uint64_t first_number);

}  // namespace statefsck
