#pragma once

#include "repair/targets/directory_target.h"

namespace statefsck {

// The data directories of a stopped server, or of every member of a stopped ensemble. Valid files
// get one additional transaction log; otherwise they are replaced by one snapshot.
class ZooKeeperFilesTarget : public DirectoryTarget {
 public:
  explicit ZooKeeperFilesTarget(const Store& store);

  DirectoryChangeList Encode(const Store& store, const Changes& changes,
                             bool rewrite) const override;
};

// Returns the files of a "version-2" directory with one snapshot: the tree with `changes` applied.
FileContentList EncodeDataDirectory(const Store& store, const Changes& changes);

}  // namespace statefsck
