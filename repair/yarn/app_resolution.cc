#include "repair/yarn/app_resolution.h"

#include <fmt/format.h>

namespace statefsck::yarn {
namespace {

AppResolution MakeKilledResolution(Loss loss, std::string_view reason) {
  return {pb::App::KILLED, true, {loss, fmt::format("Closed as KILLED: {}", reason)}};
}

AppResolution MakeEndedResolution(pb::App::State state) {
  return {state,
          false,
          {LOSS_HISTORY,
           fmt::format("It ended as {}, as its last attempt shows.", pb::App::State_Name(state))}};
}

// The state is serialized before the finish time, and 3.x strips the command from a final app.
bool IsKnownOpen(const RepairContext& context, const SalvagedRecord<pb::App>& app) {
  if (app.is_previous_version) return false;
  const pb::Launch& launch = app.message.submission().launch();
  return app.message.has_finished() ||
         (context.check_result.writer_releases.oldest >= Release::k3_2 &&
          (!launch.files().empty() || !launch.command().empty()));
}

// An attempt's state is serialized before its tracking URL.
bool IsKnownLive(const SalvagedRecord<pb::Attempt>& attempt) {
  return !attempt.is_previous_version && !HasEnded(attempt.message) &&
         (attempt.message.has_tracking_url() || attempt.message.has_started());
}

// A later attempt record may be missing, so stored failures prove that the app ended only if they
// reach the submission's max_attempts. RMAppAttemptImpl.shouldCountTowardsMaxAttemptRetry() ignores
// a failure with one of kUncountedExitStatuses, or one outside the failure window.
bool HasNoRetriesLeft(const SalvagedApp& salvaged_app) {
  constexpr std::array kUncountedExitStatuses = {-100, -101, -102, -106};
  const pb::Submission& submission = salvaged_app.app.message.submission();
  const auto failure_count = std::ranges::count_if(salvaged_app.attempts, [&](const auto& item) {
    const pb::Attempt& attempt = item.second.message;
    return attempt.state() == pb::Attempt::FAILED && attempt.has_exit_status() &&
           !std::ranges::contains(kUncountedExitStatuses, attempt.exit_status());
  });
  return salvaged_app.launchable && submission.failure_window_ms() <= 0 &&
         submission.max_attempts() > 0 && failure_count >= submission.max_attempts();
}

std::optional<AppResolution> CloseIfUnschedulable(const RepairContext& context,
                                                  const SalvagedApp& salvaged_app) {
  const pb::App& app = salvaged_app.app.message;
  if (app.user().empty())
    return MakeKilledResolution(LOSS_LIVE, "its user is lost. A backup would keep it.");
  const std::string& queue = app.submission().queue();
  std::optional<QueueFault> fault;
  if (queue.empty()) {
    fault = {"is lost"};
  } else if (context.settings.queues) {
    fault = context.settings.queues->FindQueueFault(queue, !salvaged_app.attempts.empty(),
                                                    context.check_result.candidates.newest);
  }
  if (!fault) return std::nullopt;
  const std::string option = fmt::format("--app-queue {}=NAME", ToString(salvaged_app.id));
  AppResolution resolution = MakeKilledResolution(
      LOSS_LIVE, fmt::format("its queue {}. To keep it, give {}.", fault->description, option));
  if (context.repair_options.rebuild) resolution.assessment.alternative = option;
  return resolution;
}

}  // namespace

AppResolution ResolveApp(const RepairContext& context, const SalvagedApp& salvaged_app) {
  const pb::App& app = salvaged_app.app.message;
  if (HasEnded(app)) return {app.state(), false, {LOSS_HISTORY, "Its outcome survives."}};

  const SalvagedRecord<pb::Attempt>* last_attempt =
      salvaged_app.attempts.empty() ? nullptr : &salvaged_app.attempts.rbegin()->second;
  const bool last_ended = last_attempt != nullptr && HasEnded(last_attempt->message);
  const bool last_failed = last_ended && last_attempt->message.state() == pb::Attempt::FAILED;
  if (last_ended && !last_failed) {
    return MakeEndedResolution(last_attempt->message.state() == pb::Attempt::FINISHED
                                   ? pb::App::FINISHED
                                   : pb::App::KILLED);
  }
  if (salvaged_app.has_lost_outcome) {
    // The RM stores the final state of the last attempt before that of the app.
    if (last_attempt != nullptr && IsKnownLive(*last_attempt))
      return MakeKilledResolution(LOSS_LIVE,
                                  "its record shows an end, but its last attempt is open.");
    return last_failed ? MakeEndedResolution(pb::App::FAILED)
                       : MakeKilledResolution(LOSS_HISTORY, "it had ended, and nothing shows how.");
  }
  if (context.repair_options.kill.contains(salvaged_app.id)) {
    AppResolution resolution = MakeKilledResolution(LOSS_LIVE, "the operator asked for it.");
    resolution.assessment.requested = true;
    return resolution;
  }

  const bool known_open = IsKnownOpen(context, salvaged_app.app);
  const bool running =
      last_attempt != nullptr && !last_ended && (known_open || IsKnownLive(*last_attempt));
  if (running || (known_open && salvaged_app.launchable)) {
    if (std::optional<AppResolution> closed = CloseIfUnschedulable(context, salvaged_app))
      return *closed;
    if (!salvaged_app.launchable && !context.settings.work_preserving) {
      return MakeKilledResolution(
          LOSS_LIVE, "its launch context is lost, and recovery is not work-preserving.");
    }
    return {
        .assessment = {LOSS_HISTORY, salvaged_app.launchable
                                         ? "It stays open, with its launch context."
                                         : "It keeps running, but cannot be retried: its launch "
                                           "context is lost."}};
  }
  if (last_failed && !known_open && HasNoRetriesLeft(salvaged_app)) {
    return MakeEndedResolution(pb::App::FAILED);
  }
  if (known_open)
    return MakeKilledResolution(LOSS_LIVE,
                                "it was waiting to run, and its launch context is lost.");
  return MakeKilledResolution(LOSS_LIVE,
                              "nothing shows whether it had ended, and it must not run twice.");
}

}  // namespace statefsck::yarn
