#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/plan/plan.pb.h"

namespace statefsck {

std::string_view ToString(Loss loss);
std::string_view ToString(Action action);

// Returns the maximum loss among the steps that are not `requested`.
Loss GetUnrequestedLoss(const Plan& plan);

// Hashes the type, data and sidecar of `node`; for an unreadable HDFS file, its file id, length and
// modification time.
std::string ComputeNodeFingerprint(const Node& node);

}  // namespace statefsck
