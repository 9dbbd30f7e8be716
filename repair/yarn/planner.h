#pragma once

#include "repair/core/plan_builder.h"
#include "repair/yarn/repair_options.h"
#include "scanners/yarn/rules.h"

namespace statefsck::yarn {

// Adds to `plan_builder` the steps that repair every blocker and loss with minimal data loss, and
// returns the remaining findings. Adds no steps for notices, and so none for a healthy store. Adds
// none if the store has an incompatible version or could not be read completely.
Findings PlanRepair(PlanBuilder& plan_builder, const CheckResult& check_result,
                    const Settings& settings, const RepairOptions& repair_options);

// Returns true if `backup` and `store` have different delegation keys under the same ids, and no
// key in common.
bool IsOfAnotherStore(const Source& backup, const Source& store, const Inventory& inventory);

}  // namespace statefsck::yarn
