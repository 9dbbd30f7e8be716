#include "scanners/queries/selection.h"

#include <algorithm>

#include "formats/text.h"

namespace statefsck {
namespace {

// Releases differ in whether they store "etl" or "root.etl".
std::string_view StripRootPrefix(std::string_view queue) {
  Consume(queue, "root.");
  return queue;
}

bool MatchesSelection(const RecordRow& row, const Selection& selection) {
  const auto matches_any = [](const std::vector<std::string>& expected, auto predicate) {
    return expected.empty() || std::ranges::any_of(expected, predicate);
  };
  const auto is_user = [&](std::string_view user) { return user == row.user; };
  const auto is_queue = [&](std::string_view queue) {
    return StripRootPrefix(queue) == StripRootPrefix(row.queue);
  };
  const auto is_state = [&](std::string_view state) {
    return state == row.state || (state == "SUCCEEDED" && state == row.outcome);
  };
  return matches_any(selection.users, is_user) && matches_any(selection.queues, is_queue) &&
         matches_any(selection.states, is_state) &&
         (!selection.ids || selection.ids->contains(row.id)) &&
         (row.ended || !selection.IsRetention()) &&
         (!selection.ended_before || (row.finished > 0 && row.finished < *selection.ended_before));
}

}  // namespace

std::vector<const RecordRow*> SelectRecordRows(const RecordTable& listing,
                                               std::span<const std::string> kinds,
                                               const Selection& selection) {
  const std::vector<RecordRow>& rows = listing.rows;
  std::vector<bool> is_selected(rows.size());
  std::vector<std::pair<int64_t, size_t>> by_finish_time;
  for (size_t i = 0; i < rows.size(); ++i) {
    is_selected[i] = rows[i].app == nullptr && MatchesSelection(rows[i], selection);
    if (is_selected[i] && selection.keep) by_finish_time.emplace_back(rows[i].finished, i);
  }
  const size_t retained_count = std::min(selection.keep.value_or(0), by_finish_time.size());
  std::ranges::nth_element(by_finish_time, by_finish_time.begin() + retained_count, std::greater());
  for (size_t i = 0; i < retained_count; ++i) is_selected[by_finish_time[i].second] = false;

  std::vector<const RecordRow*> selected;
  for (const RecordRow& row : rows) {
    if (is_selected[(row.app != nullptr ? row.app : &row) - rows.data()] &&
        (kinds.empty() || std::ranges::count(kinds, row.kind) > 0)) {
      selected.push_back(&row);
    }
  }
  return selected;
}

}  // namespace statefsck
