#include "repair/yarn/app_salvage.h"

#include "formats/path.h"
#include "formats/yarn/protobuf_salvage.h"
#include "scanners/core/error.h"
#include "scanners/yarn/app_view.h"
#include "scanners/yarn/inventory_summary.h"

namespace statefsck::yarn {
namespace {

constexpr int32_t kMaxRebuiltAttemptCount = 10'000;

// Returns the numbers of the attempts that `store` has under the canonical paths of app `id`.
std::set<int32_t> ListAttemptNumbers(const Source& store, AppId id) {
  const Layout& layout = GetLayout(store.GetBackend());
  std::set<int32_t> numbers;
  for (const std::string& canonical_path :
       layout.GetCanonicalPaths({.kind = Kind::kApp, .app = id})) {
    const std::string_view parent = layout.GetAttemptsParent(canonical_path);
    for (const Child& child : store.List(parent)) {
      const std::string path = JoinPath(parent, child.name);
      const PathInfo path_info = layout.Locate(path, child.type);
      if (path_info.kind != Kind::kAttempt || !path_info.is_canonical) continue;
      // Skip an attempt whose first write was interrupted: no AM was launched for it.
      pb::Attempt attempt;
      if (path_info.stage == WriteStage::kDiscarded && !path.ends_with(".new.tmp") &&
          (ParseRecord(store.Read(path).data(), attempt) || !attempt.has_finished())) {
        continue;
      }
      numbers.insert(path_info.number);
    }
  }
  return numbers;
}

template <typename Message>
SalvagedRecord<Message> MakeIntactRecord(Message message, const RecordCandidate& candidate) {
  return {std::move(message), candidate, true, candidate.is_previous_version};
}

// Candidates arrive most trusted first, but no update makes a final record non-final.
template <typename Message>
bool IsPreferredCandidate(const Message& message, const RecordCandidate& candidate,
                          const SalvagedRecord<Message>& best) {
  return !best.found || (candidate.is_at_canonical_path && !candidate.suspect &&
                         HasEnded(message) && !HasEnded(best.message));
}

// Returns true if the id of `attempt` or of its AM container matches `id`. This distinguishes a
// corrupt id from another attempt's record.
bool MatchesAttemptId(const pb::Attempt& attempt, AttemptId id) {
  const pb::Container::Id& container = attempt.am_container().id();
  return (attempt.has_id() && ToId(attempt.id()) == id) ||
         (container.has_attempt() && ToId(container.attempt()) == id);
}

SalvagedRecord<pb::Attempt> SalvageAttempt(const RepairContext& context,
                                           const AppRecordGroup& group, int32_t number) {
  const AttemptId id{group.id, number};
  std::vector<std::string_view> alternate_paths;
  const auto get_group_id = [&](const Attempt* attempt) { return attempt->GetGroupId(); };
  for (const Attempt* attempt : std::ranges::equal_range(group.attempts, id, {}, get_group_id)) {
    if (attempt->id == id) alternate_paths.push_back(attempt->path);
  }
  SalvagedRecord<pb::Attempt> best;
  SalvagedRecord<pb::Attempt> salvaged;
  for (const RecordCandidate& candidate : context.FindCandidates(
           {.kind = Kind::kAttempt, .app = id.app, .number = number}, alternate_paths)) {
    pb::Attempt attempt;
    const bool parsed = !ParseRecord(candidate.bytes, attempt);
    if (!MatchesAttemptId(attempt, id)) continue;
    if (parsed && attempt.has_started() && ToId(attempt.id()) == id) {
      if (IsPreferredCandidate(attempt, candidate, best))
        best = MakeIntactRecord(std::move(attempt), candidate);
    } else if (!candidate.is_previous_version &&
               attempt.ByteSizeLong() >= salvaged.message.ByteSizeLong()) {
      salvaged = {.message = std::move(attempt), .found = true};
    }
  }
  // A damaged record is still the newer one, and may have a final state that `best` does not.
  if (!best.found || (HasEnded(salvaged.message) && !HasEnded(best.message))) {
    best.found ? best.message.MergeFrom(salvaged.message) : best.message.Swap(&salvaged.message);
    best.intact.reset();
    best.found = salvaged.found;
    best.is_previous_version = false;
  }
  return best;
}

void CopyFinalState(const pb::App& from, pb::App& to) {
  to.set_state(from.state());
  if (from.has_diagnostics()) to.set_diagnostics(from.diagnostics());
  if (from.has_finished()) to.set_finished(from.finished());
}

// A record at this app's path that contains another id is this app's only if no such app exists.
bool MayHaveDamagedId(const RepairContext& context, const pb::App& app) {
  if (!app.has_submitted() || !app.has_user() || !app.has_finished()) return false;
  const std::string other =
      context.GetCanonicalPath({.kind = Kind::kApp, .app = ToId(app.submission().id())});
  pb::App stored;
  ParseRecord(context.plan_builder.GetOriginal().Read(other).data(), stored);
  return !Exists(context.plan_builder.GetOriginal().Read(
             context.GetRecordLayout().GetAttemptsParent(other))) ||
         (stored.has_submitted() && stored.submitted() != app.submitted());
}

void SalvageAppRecord(const RepairContext& context, const AppRecordGroup& group,
                      SalvagedApp& salvaged_app) {
  std::vector<std::string_view> alternate_paths;
  for (const App* app : group.apps) {
    if (app->id == group.id) alternate_paths.push_back(app->path);
  }
  SalvagedRecord<pb::App>& best = salvaged_app.app;
  pb::App salvaged;
  bool salvaged_launchable = false;
  for (const RecordCandidate& candidate :
       context.FindCandidates({.kind = Kind::kApp, .app = group.id}, alternate_paths)) {
    pb::App app;
    const std::optional<ParseError> parse_error = ParseRecord(candidate.bytes, app);
    const bool same_id = app.submission().has_id() && ToId(app.submission().id()) == group.id;
    if (!same_id && !MayHaveDamagedId(context, app)) continue;
    const bool is_valid = !parse_error && same_id && FindDefects(app) == 0 && app.has_finished() &&
                          !HasLostOutcome(app) && (HasEnded(app) || !app.has_state());
    if (is_valid) {
      if (IsPreferredCandidate(app, candidate, best))
        best = MakeIntactRecord(std::move(app), candidate);
    } else if (!candidate.is_previous_version && app.ByteSizeLong() > salvaged.ByteSizeLong()) {
      salvaged_launchable =
          same_id && app.submission().has_launch() &&
          (!parse_error || parse_error->field > pb::App::kSubmissionFieldNumber) &&
          (!candidate.suspect || !parse_error || parse_error->cut);
      DropOverrunText(app);
      salvaged = std::move(app);
    }
  }
  if (!best.found) {
    salvaged_app.launchable = salvaged_launchable;
    salvaged_app.has_lost_outcome = HasLostOutcome(salvaged);
    best.found = salvaged.has_submission();
    best.message.Swap(&salvaged);
    return;
  }
  salvaged_app.launchable = true;
  if (HasEnded(best.message)) return;
  // A damaged record is still the newer one, and may have a final state that `best` does not.
  if (HasEnded(salvaged)) {
    CopyFinalState(salvaged, best.message);
  } else if (HasLostOutcome(salvaged)) {
    salvaged_app.has_lost_outcome = true;
    best.message.set_finished(salvaged.finished());
  } else {
    return;
  }
  best.intact.reset();
}

// Returns true if the record is still too large for a ZooKeeper reply.
template <typename Message>
bool ShortenDiagnostics(const Settings& settings, SalvagedRecord<Message>& salvaged_record) {
  const auto exceeds_reply_limit = [&](int64_t overhead) {
    return static_cast<int64_t>(salvaged_record.message.ByteSizeLong()) + overhead >
           settings.GetReplyLimit();
  };
  if (!exceeds_reply_limit(zookeeper::kReplyOverhead)) return false;
  salvaged_record.message.set_diagnostics(TruncateUtf8(
      salvaged_record.message.diagnostics(), std::max<int64_t>(settings.GetReplyLimit() / 16, 4)));
  salvaged_record.intact.reset();
  return exceeds_reply_limit(settings.GetReplyLimit() / 10);
}

void ShrinkToFit(const Settings& settings, SalvagedApp& salvaged_app) {
  if (ShortenDiagnostics(settings, salvaged_app.app)) salvaged_app.launchable = false;
  for (auto& [number, attempt] : salvaged_app.attempts) ShortenDiagnostics(settings, attempt);
}

}  // namespace

SalvagedApp SalvageApp(const RepairContext& context, AppId id) {
  const AppRecordGroup group = context.GetInventory().FindAppGroup(id);
  const std::string canonical_path = context.GetCanonicalPath({.kind = Kind::kApp, .app = id});
  SalvagedApp salvaged_app{.id = id};
  // On ZooKeeper an app can have a canonical path in several split trees.
  const auto is_at_canonical_path = [&](const App& app) {
    return app.path_info.app != id || StripStageSuffix(app.path) == canonical_path;
  };
  std::set<int32_t> numbers = ListAttemptNumbers(context.plan_builder.GetResult(), id);
  salvaged_app.is_stored =
      !numbers.empty() ||
      context.plan_builder.GetResult().Read(canonical_path).type() != NODE_ABSENT ||
      Exists(context.plan_builder.GetResult().Read(
          context.GetRecordLayout().GetAttemptsParent(canonical_path)));
  for (const App* app : group.apps) {
    if (app->path_info.is_canonical && is_at_canonical_path(*app)) continue;
    salvaged_app.misplaced.push_back(app->path);
    salvaged_app.is_stored = salvaged_app.is_stored || app->is_complete;
  }
  for (const Attempt* attempt : group.attempts) {
    if (attempt->path_info.is_canonical) continue;
    salvaged_app.misplaced.push_back(attempt->path);
    if (attempt->is_complete && attempt->id->number > 0) numbers.insert(attempt->id->number);
  }
  SalvageAppRecord(context, group, salvaged_app);
  for (const int32_t number : numbers) {
    salvaged_app.attempts[number] = SalvageAttempt(context, group, number);
  }
  if (context.plan_builder.GetResult().GetBackend() == Backend::kZooKeeper)
    ShrinkToFit(context.settings, salvaged_app);
  return salvaged_app;
}

void AddImpliedAttempts(const RepairContext& context, SalvagedApp& salvaged_app) {
  const AppRecordGroup group = context.GetInventory().FindAppGroup(salvaged_app.id);
  const pb::App& app = salvaged_app.app.message;
  auto& attempts = salvaged_app.attempts;
  const auto add_attempt = [&](int32_t number) {
    if (!attempts.contains(number)) attempts[number] = SalvageAttempt(context, group, number);
  };
  const auto is_last_attempt_missing = [&] {
    const bool finished = HasEnded(app) && app.state() == pb::App::FINISHED;
    if (attempts.empty()) return finished || app.launched() > 0;
    const pb::Attempt& last = attempts.rbegin()->second.message;
    return finished && HasEnded(last) && last.state() == pb::Attempt::FAILED;
  };
  if (is_last_attempt_missing() || (attempts.empty() && salvaged_app.app.is_previous_version)) {
    for (const Store& backup : context.repair_options.backups) {
      std::ranges::for_each(ListAttemptNumbers(*backup.source, salvaged_app.id), add_attempt);
    }
  }
  if (is_last_attempt_missing()) add_attempt(attempts.empty() ? 1 : attempts.rbegin()->first + 1);
  if (attempts.empty()) return;

  const int32_t last = attempts.rbegin()->first;
  const int32_t first = GetFirstExpectedAttempt(
      attempts.begin()->first, !HasEnded(app) && app.submission().failure_window_ms() <= 0,
      context.check_result.candidates);
  if (last - first - std::ssize(attempts) >= kMaxRebuiltAttemptCount) {
    throw Error("{} lacks more than 10,000 attempts before attempt {}; move that one out first",
                ToString(salvaged_app.id), last);
  }
  for (int32_t number = first; number < last; ++number) add_attempt(number);
}

}  // namespace statefsck::yarn
