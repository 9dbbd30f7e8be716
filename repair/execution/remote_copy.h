#pragma once

#include "scanners/discovery/store.h"
#include "scanners/sources/memory.h"

// Each writes `content` as a new store at the root of `destination`, and refuses if a store exists
// there. No daemon can start from a partial copy, and repeating the call completes it.
namespace statefsck {

// The owner is `source_owner`, if that is not empty and the caller may change ownership.
// `keeps_owner` gives `source_owner` precedence over the owner of an existing parent directory.
void CopyToHdfs(const Store& destination, const MemorySource& content,
                const std::string& source_owner, bool keeps_owner);

// The `copy_guard` znode blocks the daemon's start during the copy. No other znode is deleted.
// Refuses to let the znodes inherit a world ACL, unless `is_source_world_readable`.
void CopyToZooKeeper(const Store& destination, const MemorySource& content,
                     bool is_source_world_readable);

}  // namespace statefsck
