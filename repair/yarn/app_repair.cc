// Rebuilds an app and its attempts from salvaged data. Attempts are written first, so an
// interrupted repair never leaves a non-final app without the attempt that prevents a rerun.
#include <fmt/format.h>

#include "formats/yarn/delegation.h"
#include "repair/yarn/app_resolution.h"
#include "scanners/yarn/app_view.h"

namespace statefsck::yarn {
namespace {

constexpr const char* kUnknownText = "unknown";

template <typename Message>
void MarkRebuilt(Message& record, std::string_view reason) {
  const std::string& diagnostics = record.diagnostics();
  record.set_diagnostics(fmt::format("{} {}{}{}", kRebuiltDiagnosticsPrefix, reason,
                                     diagnostics.empty() ? "" : "\n", diagnostics));
}

// Fills in the user and the queue, which determine whether a running app can be preserved.
void RestoreUserAndQueue(const RepairContext& context, SalvagedApp& salvaged_app) {
  pb::App& app = salvaged_app.app.message;
  if (IsMalformedPrincipal(app.user())) app.clear_user();
  for (const auto& [number, attempt] : salvaged_app.attempts) {
    const std::string_view user = GetSubmitter(attempt.message);
    if (app.user().empty() && !user.empty() && !IsMalformedPrincipal(user)) {
      app.set_user(std::string(user));
    }
  }
  const auto queue = context.repair_options.queues.find(salvaged_app.id);
  if (queue != context.repair_options.queues.end() &&
      !(HasEnded(app) && app.submission().has_queue())) {
    app.mutable_submission()->set_queue(queue->second);
  }
  const auto logged_queue = context.settings.log.queues.find(salvaged_app.id);
  if (logged_queue != context.settings.log.queues.end() && app.submission().queue().empty()) {
    app.mutable_submission()->set_queue(logged_queue->second);
  }
}

pb::Resource ChooseAmSize(const pb::Submission& submission, const SalvagedApp& salvaged_app) {
  const pb::Resource* source_size = &submission.am_size();
  for (const pb::Request& request : submission.am_requests()) {
    if (request.size().has_cores()) source_size = &request.size();
  }
  for (const auto& [number, attempt] : salvaged_app.attempts) {
    if (attempt.message.am_container().size().has_cores()) {
      source_size = &attempt.message.am_container().size();
    }
  }
  pb::Resource size;
  size.set_memory_mb(source_size->has_memory_mb() ? source_size->memory_mb() : 1024);
  size.set_cores(source_size->has_cores() ? source_size->cores() : 1);
  return size;
}

void CompleteSubmission(const SalvagedApp& salvaged_app, const AppResolution& resolution,
                        pb::App& app) {
  pb::Submission& submission = *app.mutable_submission();
  if (!submission.has_id() || ToId(submission.id()) != salvaged_app.id) {
    AssignId(salvaged_app.id, *submission.mutable_id());
  }
  if (!submission.has_queue()) submission.set_queue(kUnknownText);
  if (!salvaged_app.launchable) {
    if (!submission.has_name()) submission.set_name(kUnknownText);
    if (!submission.has_type()) submission.set_type(kUnknownText);
    pb::Launch acls_only;
    *acls_only.mutable_acls() = submission.launch().acls();
    *submission.mutable_launch() = std::move(acls_only);
    // With max_attempts = 1 the RM never retries, regardless of the attempt's exit status.
    if (!resolution.state) submission.set_max_attempts(1);
  }
  const Defects defects = FindDefects(app);
  if (Has(defects, kNoAmSize) || Has(defects, kBadAmRequests) || Has(defects, kUnknownUnit)) {
    *submission.mutable_am_size() = ChooseAmSize(submission, salvaged_app);
    submission.clear_am_requests();
  }
}

void CompleteApp(const RepairContext& context, SalvagedApp& salvaged_app,
                 const AppResolution& resolution) {
  pb::App& app = salvaged_app.app.message;
  CompleteSubmission(salvaged_app, resolution, app);
  if (app.user().empty()) app.set_user(kUnknownText);
  if (Has(FindDefects(app), kBadRealUser)) app.clear_real_user();
  int64_t first_start = 0;
  int64_t last_finish = 0;
  for (const auto& [number, attempt] : salvaged_app.attempts) {
    if (first_start == 0) first_start = attempt.message.started();
    last_finish = attempt.message.finished();
  }
  if (!app.has_submitted())
    app.set_submitted(first_start > 0 ? first_start : salvaged_app.id.cluster_time);
  if (!app.has_started()) app.set_started(app.submitted());
  if (!resolution.state) {
    app.clear_state();
    app.set_finished(0);
    return;
  }
  const bool has_finish_time =
      app.finished() >= app.started() || (HasEnded(app) && salvaged_app.app.intact);
  if (!has_finish_time) {
    app.set_finished(resolution.assessment.loss == LOSS_LIVE
                         ? context.settings.now
                         : std::max(last_finish, app.started()));
  }
  app.set_state(*resolution.state);
}

pb::Attempt::State ToAttemptState(pb::App::State state) {
  if (state == pb::App::FINISHED) return pb::Attempt::FINISHED;
  return state == pb::App::FAILED ? pb::Attempt::FAILED : pb::Attempt::KILLED;
}

void CompleteAttempt(SalvagedRecord<pb::Attempt>& salvaged_record, AttemptId id, bool is_last,
                     const pb::App& app, const AppResolution& resolution) {
  pb::Attempt& attempt = salvaged_record.message;
  const bool outdated =
      !salvaged_record.intact || salvaged_record.is_previous_version || attempt.has_state();
  if (!HasEnded(attempt)) attempt.clear_state();
  if (attempt.has_credentials() &&
      InspectCredentials(attempt.credentials()) == Credentials::kNegativeLength) {
    attempt.set_credentials(std::string(kEmptyCredentials));
  }
  if (!attempt.has_state() && !is_last && outdated) attempt.set_state(pb::Attempt::FAILED);
  if (!attempt.has_state() && is_last && resolution.state &&
      (outdated || resolution.closed_by_repair)) {
    attempt.set_state(ToAttemptState(*resolution.state));
    if (attempt.finished() == 0) attempt.set_finished(app.finished());
  }
  if (is_last && resolution.state == pb::App::FINISHED && !attempt.has_outcome()) {
    attempt.set_outcome(pb::UNDEFINED);
  }
  if (salvaged_record.intact) return;

  AssignId(id, *attempt.mutable_id());
  const pb::Container& container = attempt.am_container();
  if (!container.id().has_number() || !container.node().has_port() || !container.has_size()) {
    attempt.clear_am_container();
  }
  // Credentials make the RM create an AMRM token for the attempt, so its AM can register again.
  if (!attempt.has_state() && !attempt.has_credentials()) {
    attempt.set_credentials(std::string(kEmptyCredentials));
  }
  if (!attempt.has_started()) attempt.set_started(app.started());
  if (!attempt.has_finished()) attempt.set_finished(attempt.has_state() ? attempt.started() : 0);
}

// If the record is an unmodified intact candidate, writes the candidate's original bytes.
template <typename Message>
void WriteSalvagedRecord(const RepairContext& context, const RecordId& id,
                         SalvagedRecord<Message>& salvaged_record, LossAssessment assessment) {
  Message& completed = salvaged_record.message;
  if (salvaged_record.intact) {
    const auto reserialize_original = [&] {
      Message original;
      ParseRecord(salvaged_record.intact->bytes, original);
      return original.SerializeAsString();
    };
    if (const std::string bytes = completed.SerializeAsString();
        bytes == salvaged_record.intact->bytes || bytes == reserialize_original()) {
      return context.WriteOrRemoveRecord(id, salvaged_record.intact->bytes,
                                         salvaged_record.intact->AssessRestoreLoss());
    }
  }
  MarkRebuilt(completed, assessment.reason);
  if (!salvaged_record.intact) {
    const char* source = salvaged_record.is_previous_version ? "a backup" : "what is readable";
    assessment.reason =
        fmt::format("Rebuild from {}. {}",
                    salvaged_record.found ? source : "the app's other records", assessment.reason);
  }
  context.WriteOrRemoveRecord(id, completed.SerializeAsString(), assessment);
}

LossAssessment AssessAttemptLoss(const pb::Attempt& attempt, bool is_last,
                                 const AppResolution& resolution) {
  if (is_last && resolution.closed_by_repair) return resolution.assessment;
  if (!attempt.has_state()) return {LOSS_HISTORY, "It stays open, so the app does not run again."};
  if (attempt.state() == pb::Attempt::FINISHED && attempt.outcome() == pb::UNDEFINED) {
    return {LOSS_HISTORY, "It FINISHED; whether it succeeded is lost."};
  }
  return {LOSS_HISTORY, fmt::format("It ended as {}.", pb::Attempt::State_Name(attempt.state()))};
}

// On a file system the app record is removed first: orphaned attempts stop the RM, which is safer
// than a non-final app without attempts, which the RM would rerun.
void RemoveDamagedApp(const RepairContext& context, const SalvagedApp& salvaged_app,
                      const AppResolution& resolution) {
  const bool ended = resolution.state && resolution.assessment.loss != LOSS_LIVE;
  const LossAssessment assessment{
      ended ? LOSS_HISTORY : LOSS_LIVE,
      ended
          ? "Remove the damaged app and its attempts. It has ended."
          : "Remove the damaged app and its attempts. If it is running, its containers are killed.",
      resolution.assessment.requested};
  const std::string canonical_path =
      context.GetCanonicalPath({.kind = Kind::kApp, .app = salvaged_app.id});
  context.plan_builder.Remove(canonical_path, assessment);
  context.plan_builder.Remove(context.GetRecordLayout().GetAttemptsParent(canonical_path),
                              assessment);
}

void RebuildApp(const RepairContext& context, SalvagedApp& salvaged_app,
                const AppResolution& resolution) {
  CompleteApp(context, salvaged_app, resolution);
  for (auto& [number, salvaged_record] : salvaged_app.attempts) {
    const bool is_last = number == salvaged_app.attempts.rbegin()->first;
    CompleteAttempt(salvaged_record, {salvaged_app.id, number}, is_last, salvaged_app.app.message,
                    resolution);
    WriteSalvagedRecord(context, {.kind = Kind::kAttempt, .app = salvaged_app.id, .number = number},
                        salvaged_record,
                        AssessAttemptLoss(salvaged_record.message, is_last, resolution));
  }
  WriteSalvagedRecord(context, {.kind = Kind::kApp, .app = salvaged_app.id}, salvaged_app.app,
                      resolution.assessment);
}

}  // namespace

void RepairApp(const RepairContext& context, AppId id) {
  SalvagedApp salvaged_app = SalvageApp(context, id);
  LossAssessment quarantine_loss{.reason =
                                     "The RM would load this copy, and could never delete it."};
  if (salvaged_app.is_stored) {
    AddImpliedAttempts(context, salvaged_app);
    RestoreUserAndQueue(context, salvaged_app);
    AppResolution resolution = ResolveApp(context, salvaged_app);
    if (!resolution.state && context.repair_options.queues.contains(id)) {
      resolution.assessment.reason +=
          fmt::format(" Its queue becomes {}{}.", context.repair_options.queues.at(id),
                      context.settings.queues
                          ? ""
                          : ", unchecked without --conf: the RM kills an app whose queue it lacks");
    }
    const auto is_intact = [](const auto& item) { return item.second.intact.has_value(); };
    if (context.repair_options.rebuild ||
        (salvaged_app.app.intact && std::ranges::all_of(salvaged_app.attempts, is_intact))) {
      RebuildApp(context, salvaged_app, resolution);
    } else {
      RemoveDamagedApp(context, salvaged_app, resolution);
    }
  } else {
    const bool has_ended =
        AppView(context.GetInventory().FindAppGroup(id)).GetRunState() == AppRunState::kFinished;
    quarantine_loss = {has_ended ? LOSS_HISTORY : LOSS_LIVE,
                       "It is under no app's name, and the app that it is about is not stored."};
  }
  for (const std::string_view path : salvaged_app.misplaced)
    context.MoveToQuarantine(path, quarantine_loss);
}

}  // namespace statefsck::yarn
