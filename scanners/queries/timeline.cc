#include "scanners/queries/timeline.h"

#include <algorithm>
#include <array>

#include "scanners/core/parallel.h"

namespace statefsck {

std::vector<Event> ListEvents(const RecordTable& listing, int64_t since, int64_t until) {
  using enum Event::Type;
  std::vector<Event> events;
  events.reserve(2 * listing.rows.size());
  const auto add_event = [&](int64_t time, Event::Type type, size_t index) {
    if (time > 0 && time >= since && time <= until)
      events.push_back({time, type, static_cast<uint32_t>(index)});
  };
  for (size_t i = 0; i < listing.restarts.size(); ++i)
    add_event(listing.restarts[i].time, kRestart, i);
  for (size_t i = 0; i < listing.rows.size(); ++i) {
    const RecordRow& row = listing.rows[i];
    const bool is_attempt = row.kind == "attempt";
    if (!is_attempt && row.kind != "app" && row.kind != "driver") continue;
    add_event(row.started, is_attempt ? kAttemptStarted : kSubmitted, i);
    add_event(row.finished, is_attempt ? kAttemptEnded : kEnded, i);
  }
  const auto is_earlier = [](const Event& a, const Event& b) {
    return a.time != b.time ? a.time < b.time : a.type < b.type;
  };
  const std::array bounds = {events.begin(), events.begin() + events.size() / 2, events.end()};
  ParallelFor(2, events.size() > 10'000 ? 1 : 2, [&](int /*worker*/, size_t i) {
    std::stable_sort(bounds.at(i), bounds.at(i + 1), is_earlier);
  });
  std::inplace_merge(bounds[0], bounds[1], bounds[2], is_earlier);
  return events;
}

std::string_view ToString(const Event& event, const RecordTable& listing) {
  using enum Event::Type;
  if (event.type == kRestart)
    return listing.restarts[event.index].exact ? "rm-started" : "rm-started-by";
  if (event.type == kSubmitted) return "submitted";
  if (event.type == kAttemptStarted) return "attempt-started";
  const RecordRow& row = listing.rows[event.index];
  std::string_view name = "attempt-finished";
  if (row.state == "FAILED" || row.outcome == "FAILED") name = "attempt-failed";
  if (row.state == "KILLED") name = "attempt-killed";
  return event.type == kAttemptEnded ? name : name.substr(name.find('-') + 1);
}

}  // namespace statefsck
