#pragma once

#include <string>

#include "scanners/core/finding.h"
#include "scanners/core/source.h"
#include "scanners/yarn/inventory_summary.h"
#include "scanners/yarn/settings.h"

namespace statefsck::yarn {

struct CheckResult {
  Inventory inventory;
  Releases writer_releases;
  Releases candidates;  // Releases that may start from the store. The verdict is for the newest.
  AppCounts apps;
  Findings findings;  // Sorted.
};

// Scans a store and applies every rule.
CheckResult CheckState(const Source& store, const Settings& settings);
CheckResult CheckState(const Source& store, Inventory inventory, const Settings& settings);

// Returns a version such as "1.3"; empty if the version record cannot be read.
std::string FormatVersion(const Inventory& store);

// Returns a summary such as "1,204 apps (37 running), 16 tokens".
std::string DescribeContents(const CheckResult& check_result);

}  // namespace statefsck::yarn
