#pragma once

#include "scanners/core/record_table.h"

namespace statefsck {

struct Event {
  int64_t time;
  // Events with equal `time` are sorted in this order.
  enum class Type : uint8_t { kRestart, kSubmitted, kAttemptStarted, kAttemptEnded, kEnded } type;
  uint32_t index;  // Index into RecordTable::restarts or RecordTable::rows.
};

// Returns the events in [`since`, `until`], oldest first.
std::vector<Event> ListEvents(const RecordTable& listing, int64_t since = 0,
                              int64_t until = INT64_MAX);

// Returns the event name, such as "submitted" or "attempt-failed".
std::string_view ToString(const Event& event, const RecordTable& listing);

}  // namespace statefsck
