#include "scanners/yarn/app_view.h"

#include <array>

namespace statefsck::yarn {
namespace {

constexpr size_t kMaxLabelLength = 200;

// Of several loaded records with one id, prefers a canonical path, then the highest split index.
bool IsPreferredRecord(const Record& record, const Record* current_best) {
  return current_best == nullptr ||
         std::pair(record.path_info.is_canonical, record.path_info.split) >
             std::pair(current_best->path_info.is_canonical, current_best->path_info.split);
}

}  // namespace

AppView::AppView(const AppRecordGroup& group) : id(group.id) {
  for (const App* copy : group.apps) {
    if (copy->IsLoaded() && IsPreferredRecord(*copy, app)) app = copy;
  }
  // An attempt with a non-canonical name is sorted by that name, but the RM numbers it by its id.
  const auto get_number = [](const Attempt* attempt) { return GetAttemptNumber(*attempt); };
  std::span<Attempt* const> ordered_attempts = group.attempts;
  std::vector<Attempt*> sorted;
  if (!std::ranges::is_sorted(ordered_attempts, {}, get_number)) {
    sorted.assign(ordered_attempts.begin(), ordered_attempts.end());
    std::ranges::stable_sort(sorted, {}, get_number);
    ordered_attempts = sorted;
  }
  for (const Attempt* attempt : ordered_attempts) {
    if (!attempt->IsLoaded() ||
        (app != nullptr && attempt->path_info.split != app->path_info.split))
      continue;
    if (attempts.empty() || GetAttemptNumber(*GetLastAttempt()) != GetAttemptNumber(*attempt)) {
      attempts.push_back(attempt);
    } else if (IsPreferredRecord(*attempt, GetLastAttempt())) {
      attempts.back() = attempt;
    }
  }
}

AppRunState AppView::GetRunState() const {
  const bool has_app_record = app != nullptr && app->id == id;
  if (has_app_record && (app->IsEnded() || app->lost_outcome)) return AppRunState::kFinished;
  const Attempt* attempt = GetLastAttempt();
  if (attempt != nullptr && attempt->IsEnded() && attempt->state != pb::Attempt::FAILED) {
    return AppRunState::kFinished;
  }
  if (attempt != nullptr && !attempt->IsEnded() && attempt->has_started)
    return AppRunState::kRunning;
  if (!has_app_record || !app->IsDecoded()) return AppRunState::kUnknown;
  const bool launched = attempt != nullptr ? !attempt->IsEnded() : app->launched;
  return launched ? AppRunState::kRunning : AppRunState::kWaiting;
}

AppLabel AppView::BuildLabel() const {
  constexpr std::array kRunStateNames = {"running", "waiting", "finished", "state unknown"};
  AppLabel label{.id = ToString(id),
                 .activity = kRunStateNames.at(static_cast<size_t>(GetRunState()))};
  if (app != nullptr && app->id == id) {
    label.user = TruncateUtf8(app->user, kMaxLabelLength);
    label.name = TruncateUtf8(app->name, kMaxLabelLength);
    label.queue = TruncateUtf8(app->queue, kMaxLabelLength);
  }
  for (const Attempt* attempt : attempts) {
    if (label.user.empty()) label.user = TruncateUtf8(attempt->user, kMaxLabelLength);
  }
  return label;
}

int32_t GetAttemptNumber(const Attempt& attempt) {
  return attempt.IsDecoded() && attempt.id ? attempt.id->number : attempt.path_info.number;
}

int32_t GetFirstExpectedAttempt(int32_t lowest_stored, bool is_active_without_window,
                                Releases releases) {
  return is_active_without_window || releases.Has(Release::k2_7) ? 1 : lowest_stored;
}

}  // namespace statefsck::yarn
