#pragma once

#include "repair/core/plan_builder.h"
#include "scanners/yarn/inventory.h"

namespace statefsck::yarn {

// Calls `plan_app` for each of `apps`, which must be distinct. Yields the same steps in the same
// order as a sequential loop. `plan_app` may change only the app's records and canonical subtrees.
//
// Apps whose records are all at canonical paths touch disjoint subtrees, so `plan_app` runs
// concurrently for them. Each shard has its own PlanBuilder, which reads the store once per app.
void ForEachApp(PlanBuilder& plan_builder, const Inventory& store, std::span<const AppId> apps,
                const std::function<void(PlanBuilder&, size_t index)>& plan_app);

}  // namespace statefsck::yarn
