#pragma once

#include "repair/core/plan_builder.h"
#include "repair/core/prune_options.h"
#include "scanners/yarn/rules.h"

namespace statefsck::yarn {

// Adds the prune steps to `plan_builder`. Removes an app only if its own record has a final state.
PruneStatistics PlanPrune(PlanBuilder& plan_builder, const CheckResult& check_result,
                          const PruneOptions& prune_options, int64_t now);

}  // namespace statefsck::yarn
