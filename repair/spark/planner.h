#pragma once

#include "repair/core/plan_builder.h"
#include "scanners/discovery/store.h"
#include "scanners/spark/rules.h"

namespace statefsck::spark {

// Adds the repair steps to `plan_builder`. Returns the findings that would remain after them.
Findings PlanRepair(PlanBuilder& plan_builder, const CheckResult& check_result,
                    const Settings& settings, std::span<const Store> backups);

}  // namespace statefsck::spark
