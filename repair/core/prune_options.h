#pragma once

#include "scanners/queries/selection.h"

namespace statefsck {

// The records that `prune` removes or trims.
struct PruneOptions {
  Selection apps;
  bool expired_tokens = false;
  std::optional<size_t> max_diagnostics_size;

  bool empty() const { return apps.empty() && !expired_tokens && !max_diagnostics_size; }
  // With --trim-diagnostics, a selection that is not by age or count only chooses what to trim.
  bool RemovesApps() const { return max_diagnostics_size ? apps.IsRetention() : !apps.empty(); }
};

struct PruneStatistics {
  int64_t apps = 0;
  int64_t records = 0;  // Removed records, including apps and their attempts.
  int64_t trimmed = 0;
  int64_t bytes = 0;
  int64_t skipped_apps = 0;  // Apps that were selected, but are not known to have finished.
};

}  // namespace statefsck
