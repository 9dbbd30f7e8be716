#pragma once

#include "repair/core/write_guard.h"
#include "src/drivers/driver.h"

// The table of store kinds, and the lookups in it.
namespace statefsck {

// The arguments must outlive the result.
std::unique_ptr<Driver> CreateDriver(const CommandContext& context, const Store& store);
std::unique_ptr<WriteGuard> CreateWriteGuard(const Store& store,
                                             const LivenessEndpoints& endpoints);

// Every finding type. `explain` and docs/findings.md are generated from this.
std::span<const FindingCategory> GetFindingCategories();
// Returns the finding type with `id` as a span of one element, or an empty span.
std::span<const FindingType* const> FindFindingType(std::string_view id);

}  // namespace statefsck
