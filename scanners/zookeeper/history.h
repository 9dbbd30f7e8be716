#pragma once

#include "scanners/zookeeper/data_directory.h"

// Reads the revision history from a data directory's snapshots and logs.
namespace statefsck::zookeeper {

// A zxid or, if `zxid` is unset, a time.
struct RestorePoint {
  std::optional<int64_t> zxid;
  int64_t time = 0;
};

// Visits the znodes of every valid snapshot, then every write in the logs, oldest first.
void WalkHistory(const DataDirectory& directory, const RevisionVisitor& visit);

// Loads the tree as of `restore_point`. Throws if the snapshots and logs do not cover it.
MemberState LoadMemberAt(const DataDirectory& directory, const RestorePoint& restore_point);

}  // namespace statefsck::zookeeper
