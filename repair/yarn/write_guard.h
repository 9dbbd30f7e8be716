#pragma once

#include "repair/core/write_guard.h"

namespace statefsck::yarn {

// Probes `endpoints` and the elections, and protects the epoch.
std::unique_ptr<WriteGuard> CreateWriteGuard(const LivenessEndpoints& endpoints);

}  // namespace statefsck::yarn
