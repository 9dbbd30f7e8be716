#pragma once

#include "scanners/core/record_table.h"

namespace statefsck {

struct UsageTotal {
  std::string name;
  int64_t count = 0;
  int64_t bytes = 0;
};

// Each vector is sorted by descending bytes. `by_kind` counts records. The others count apps (for
// Spark, apps and drivers), and their bytes include those of the attempts.
struct UsageBreakdown {
  std::vector<UsageTotal> by_kind, by_state, by_user, by_queue;
};
UsageBreakdown ComputeUsage(const RecordTable& listing);

// Returns the first `shown_count` totals, followed by one that sums the rest.
std::vector<UsageTotal> MergeRemainder(std::vector<UsageTotal> totals, size_t shown_count);

std::vector<const RecordRow*> FindLargestRows(const RecordTable& listing, size_t count);

// Returns the name and size of the field with the most text, such as
// "submission.launch.environment".
UsageTotal FindLargestField(const Field::Group& fields);

// The largest ZooKeeper reply of one type that the daemon would receive.
struct Reply {
  std::string_view path;
  int64_t bytes = 0;
  int64_t children = 0;  // The child count, for a listing.
};
Reply FindLargestRead(const RecordTable& listing);
Reply FindLargestListing(const RecordTable& listing);

}  // namespace statefsck
