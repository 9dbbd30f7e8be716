#pragma once

#include "repair/core/write_guard.h"

namespace statefsck::spark {

// Returns a guard that checks the leader election on the store's ZooKeeper ensemble.
std::unique_ptr<WriteGuard> CreateWriteGuard(const LivenessEndpoints& endpoints);

}  // namespace statefsck::spark
