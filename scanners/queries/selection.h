#pragma once

#include <set>
#include <span>

#include "scanners/core/record_table.h"

namespace statefsck {

// A filter on apps. An app must match every field that is set, and any one value of each list.
struct Selection {
  std::vector<std::string> users, queues, states;
  std::optional<std::set<std::string, std::less<>>> ids;
  std::optional<int64_t> ended_before;
  // Excludes all unfinished apps, and this many of the most recently finished ones.
  std::optional<size_t> keep;

  bool IsRetention() const { return ended_before || keep; }
  bool empty() const {
    return users.empty() && queues.empty() && states.empty() && !ids && !IsRetention();
  }
};

// Returns the selected rows of `kinds`, in table order. An attempt is selected if its app is.
std::vector<const RecordRow*> SelectRecordRows(const RecordTable& listing,
                                               std::span<const std::string> kinds,
                                               const Selection& selection);

inline bool IsExpiredToken(const RecordRow& row, int64_t now) {
  return row.kind == "token" && !row.damaged && row.finished <= now;
}

}  // namespace statefsck
