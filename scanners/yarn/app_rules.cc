// Rules for apps and their attempts: first each record alone, then each app as the RM recovers it.
#include <fmt/format.h>

#include "formats/path.h"
#include "scanners/yarn/app_view.h"
#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

std::string GetCanonicalPath(const Inventory& store, AppId id) {
  return store.layout->GetCanonicalPaths({.kind = Kind::kApp, .app = id}).back();
}

// An app without attempts is resubmitted, and Hadoop 2.7 validates its queue before its user.
bool IsRejectedByQueue(const RuleContext& context, const App& app) {
  return context.settings.queues && context.store.FindAppGroup(app.GetGroupId()).attempts.empty() &&
         context.settings.queues->FindQueueFault(app.queue, false, Release::k2_7);
}

void CheckAppRecord(const RuleContext& context, const App& app) {
  if (IsUndecodable(app)) {
    context.AddFinding(app.decode_error == DecodeError::kTruncated ? kAppTruncated : kAppCorrupt,
                       app, DescribeDecodeError(app));
  }
  if (!IsUsable(app)) return;
  if (!app.path_info.is_canonical || app.id != app.path_info.app) {
    const bool tolerated = context.store.layout->GetLoaderTraits().is_identified_by_content ||
                           app.id == app.path_info.app;
    context
        .AddFinding(kAppMisplaced, app, fmt::format("Holds the record of {}.", ToString(*app.id)))
        .SetBlockingReleases(tolerated ? kNoRelease : kEveryRelease);
  }
  for (size_t i = 0; app.defects >> i != 0; ++i) {
    if (!Has(app.defects, static_cast<DefectIndex>(i))) continue;
    const Defect& defect = kDefects.at(i);
    context.AddFinding(kAppIncomplete, app, fmt::format("The record {}.", defect.description))
        .SetBlockingReleases(app.IsEnded() || (i == kNoUser && IsRejectedByQueue(context, app))
                                 ? defect.blocked_if_final
                                 : defect.blocked_if_active);
  }
  if (app.state && !app.IsEnded()) {
    context.AddFinding(kAppStateInvalid, app,
                       fmt::format("Its state is {}.", pb::App::State_Name(*app.state)));
  }
  if (app.rebuilt) context.AddFinding(kRecordRebuilt, app, "Its record is not the original.");
}

// ZKRMStateStore adds an attempt to its parent znode's app, and recovery then looks it up by id.
bool StopsOnForeignAttempt(const Inventory& store, const Attempt& attempt) {
  const LoaderTraits& traits = store.layout->GetLoaderTraits();
  if (traits.is_identified_by_content) return false;
  if (attempt.id == attempt.GetGroupId()) return false;
  if (traits.checks_attempt_names) return true;
  const auto attempts = store.FindAppGroup(attempt.id->app).attempts;
  return std::ranges::none_of(attempts,
                              [&](const Attempt* other) { return other->id == attempt.id; });
}

void CheckAttemptRecord(const RuleContext& context, const Attempt& attempt) {
  if (IsUndecodable(attempt)) {
    context.AddFinding(
        attempt.decode_error == DecodeError::kTruncated ? kAttemptTruncated : kAttemptCorrupt,
        attempt, DescribeDecodeError(attempt));
  }
  if (!IsUsable(attempt)) return;
  if (!attempt.path_info.is_canonical ||
      attempt.id != AttemptId{attempt.path_info.app, attempt.path_info.number}) {
    context
        .AddFinding(kAttemptMisplaced, attempt,
                    fmt::format("Holds the record of {}.", ToString(*attempt.id)))
        .SetBlockingReleases(StopsOnForeignAttempt(context.store, attempt) ? kEveryRelease
                                                                           : kNoRelease);
  }
  if (attempt.credentials == Credentials::kNegativeLength) {
    context.AddFinding(kAttemptCorrupt, attempt, "Its credentials hold a negative length.");
  }
  if (!attempt.is_complete) {
    context
        .AddFinding(kAttemptDetailsLost, attempt,
                    fmt::format("Truncated after {}.", FormatCount(attempt.size, "byte")))
        .SetSeverity(attempt.has_started ? Severity::kNotice : Severity::kLoss);
  }
}

// The RM replays the final state of a non-final app's last attempt; other states have no event.
void CheckAttemptStates(const RuleContext& context, const AppView& view) {
  for (const Attempt* attempt : view.attempts) {
    if (!IsUsable(*attempt) || !attempt->state || attempt->IsEnded()) continue;
    const bool fatal = attempt->state == pb::Attempt::RECOVERED ||
                       (attempt == view.GetLastAttempt() && !view.app->IsEnded());
    context
        .AddFinding(kAttemptStateInvalid, *attempt,
                    fmt::format("Its state is {}.", pb::Attempt::State_Name(*attempt->state)))
        .SetBlockingReleases(fatal ? kEveryRelease : kNoRelease);
  }
}

// Hadoop 2.7 counts the attempts and looks each up by index, so it fails on a gap.
void CheckAttemptNumbers(const RuleContext& context, const AppView& view) {
  const App& app = *view.app;
  const auto report_missing_attempt = [&](int32_t number, const std::string& message) {
    const std::string_view parent = context.store.layout->GetAttemptsParent(app.path);
    return context.AddFinding(kAttemptMissing, view.id,
                              JoinPath(parent, ToString(AttemptId{view.id, number})), message);
  };
  if (view.attempts.empty()) {
    if (app.launched)
      report_missing_attempt(1, "It was launched, but no attempt is stored.")
          .SetSeverity(Severity::kLoss);
    return;
  }
  int64_t expected = GetFirstExpectedAttempt(
      GetAttemptNumber(*view.attempts.front()),
      app.IsDecoded() && !app.IsEnded() && !app.has_failure_window, context.candidates);
  for (const Attempt* attempt : view.attempts) {
    const int32_t number = GetAttemptNumber(*attempt);
    if (number != expected && (attempt->IsDecoded() || attempt->path_info.is_canonical)) {
      report_missing_attempt(
          static_cast<int32_t>(expected),
          fmt::format("Attempt {} is stored, but attempt {} is not.", number, expected))
          .SetBlockingReleases(MakeReleasesUpTo(Release::k2_7));
    }
    expected = int64_t{number} + 1;
  }
}

void CheckOutcome(const RuleContext& context, const AppView& view) {
  const App& app = *view.app;
  const Attempt* last = view.GetLastAttempt();
  if (app.state == pb::App::FINISHED) {
    if (last == nullptr) {
      context.AddFinding(kAttemptOutcomeLost, app, "It has no attempt.");
    } else if (IsUsable(*last) && (!last->outcome || last->state == pb::Attempt::FAILED)) {
      context.AddFinding(kAttemptOutcomeLost, *last, "Its last stored attempt is not its end.");
    }
  }
  if (Has(app.defects, kNoUser)) return;
  // Before 3.x, or if unmanaged, the fields before the state are identical in a final app.
  const bool may_have_ended = !app.is_complete && !app.state &&
                              (last == nullptr || last->IsEnded()) &&
                              (context.writer_releases.oldest < Release::k3_2 || app.unmanaged);
  if (app.lost_outcome || may_have_ended) {
    context.AddFinding(kAppOutcomeLost, app,
                       app.lost_outcome ? "It has ended, but the record no longer says how."
                                        : "The record is truncated where its state would be.");
  } else if (!app.is_complete) {
    // A non-final app loses no data here, but Hadoop 2.7 then reports its diagnostics as "null".
    context
        .AddFinding(kAppDetailsLost, app,
                    fmt::format("Truncated after {}.", FormatCount(app.size, "byte")))
        .SetSeverity(app.IsEnded() || !app.has_started || context.candidates.newest == Release::k2_7
                         ? Severity::kLoss
                         : Severity::kNotice);
  } else if (!app.state && view.GetRunState() == AppRunState::kFinished) {
    context.AddFinding(kAppEnding, app, "Its last attempt has ended.");
  }
}

void CheckQueue(const RuleContext& context, const AppView& view) {
  const App& app = *view.app;
  if (!context.settings.queues || app.state || app.queue.empty()) return;
  if (const auto fault = context.settings.queues->FindQueueFault(app.queue, !view.attempts.empty(),
                                                                 context.candidates.newest)) {
    context.AddFinding(kAppQueueUnusable, app, fmt::format("Its queue {}.", fault->description))
        .SetSeverity(fault->is_blocker ? Severity::kBlocker : Severity::kLoss);
  }
}

void CheckDuplicates(const RuleContext& context, const AppRecordGroup& group, const AppView& view) {
  for (const App* copy : group.apps) {
    if (copy != view.app && IsUsable(*copy)) {
      context.AddFinding(kAppDuplicate, *copy,
                         fmt::format("It is also stored at {}.", view.app->path));
    }
  }
}

// FileSystemRMStateStore joins attempts to apps after loading, and throws on an orphaned attempt.
// LeveldbRMStateStore skips orphaned attempts without reading them.
void CheckRecordGroup(const RuleContext& context, const AppRecordGroup& group,
                      const AppView& view) {
  const Inventory& store = context.store;
  const bool by_content = store.layout->GetLoaderTraits().is_identified_by_content;
  for (const App* app : group.apps) CheckAppRecord(context, *app);
  if (view.app != nullptr || by_content) {
    for (const Attempt* attempt : group.attempts) CheckAttemptRecord(context, *attempt);
  }
  if (!store.first_unreadable_path.empty() &&
      store.IsUnreadable(store.layout->GetAttemptsParent(GetCanonicalPath(store, group.id)))) {
    return;
  }
  if (view.app == nullptr) {
    if (view.attempts.empty()) return;
    const auto is_usable = [](const Attempt* attempt) { return IsUsable(*attempt); };
    const bool fatal = by_content && std::ranges::any_of(view.attempts, is_usable);
    context
        .AddFinding(
            kAppMissing, group.id, GetCanonicalPath(store, group.id),
            fmt::format("It has {} but no record.", FormatCount(view.attempts.size(), "attempt")))
        .SetBlockingReleases(fatal ? kEveryRelease : kNoRelease);
    return;
  }
  CheckDuplicates(context, group, view);
  CheckAttemptNumbers(context, view);
  if (!IsUsable(*view.app)) return;
  CheckAttemptStates(context, view);
  CheckOutcome(context, view);
  CheckQueue(context, view);
}

void CheckEmptyDirectories(const RuleContext& context) {
  const Inventory& store = context.store;
  std::vector<AppId> occupied;
  store.ForEachRecord([&](const Record& record) {
    if (record.path_info.has_app && record.path_info.is_canonical && record.IsLoaded() &&
        IsRecord(record.path_info.kind) &&
        (occupied.empty() || occupied.back() != record.path_info.app)) {
      occupied.push_back(record.path_info.app);
    }
  });
  std::ranges::sort(occupied);
  std::vector<AppId> empty;
  std::ranges::set_difference(store.app_directories, occupied, std::back_inserter(empty));
  for (const AppId id : empty) {
    const std::string directory = JoinPath(kAppRoot, ToString(id));
    if (!store.IsUnreadable(directory)) {
      context.AddFinding(kAppDirectoryEmpty, id, directory, "Its directory holds no record.");
    }
  }
}

void CheckFinishedAppLimit(const RuleContext& context, int64_t finished_app_count) {
  const int64_t limit = context.settings.max_finished_apps.value_or(
      context.candidates.newest == Release::k2_7 ? 10'000 : 1'000);
  if (finished_app_count > limit) {
    context.AddFinding(
        kAppLimitExceeded, kAppRoot,
        fmt::format("Holds {}, and the RM keeps {}.",
                    FormatCount(finished_app_count, "finished app"), FormatInteger(limit)));
  }
}

}  // namespace

void CheckApps(const RuleContext& context) {
  int64_t finished_app_count = 0;
  for (const AppRecordGroup& group : context.store.groups) {
    const AppView view(group);
    CheckRecordGroup(context, group, view);
    if (view.app != nullptr && view.app->IsEnded()) ++finished_app_count;
  }
  if (!context.store.app_directories.empty()) CheckEmptyDirectories(context);
  CheckFinishedAppLimit(context, finished_app_count);
}

}  // namespace statefsck::yarn
