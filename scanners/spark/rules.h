#pragma once

#include "scanners/core/finding.h"
#include "scanners/spark/inventory.h"

namespace statefsck::spark {

// The settings of the target Master. Unset values are inferred from the store.
struct Settings {
  std::string version;
  std::optional<Codec> codec;
};

struct CheckResult {
  Inventory inventory;
  Releases releases;  // Candidate releases. Where they differ, the verdict is for the oldest.
  Codec codec = Codec::kNone;
  Findings findings;
};

CheckResult CheckState(const Source& store, const Settings& settings);
CheckResult CheckState(const Source& store, Inventory inventory, const Settings& settings);

// Returns a summary such as "2 apps, 1 driver, 1 worker".
std::string DescribeContents(const CheckResult& check_result);

}  // namespace statefsck::spark
