#include "formats/yarn/daemon_log.h"

namespace statefsck::yarn {
namespace {

constexpr auto kNotFound = std::string_view::npos;

// Returns the text between `marker` and the next of `delimiters`; empty if `marker` is absent.
std::string_view FindWordAfter(std::string_view line, std::string_view marker,
                               std::string_view delimiters = " \t,") {
  const size_t position = line.find(marker);
  if (position == kNotFound) return {};
  line.remove_prefix(position + marker.size());
  return line.substr(0, line.find_first_of(delimiters));
}

std::optional<AppId> FindAppId(std::string_view line) {
  if (const auto attempt =
          ParseAttemptId("appattempt_" + std::string(FindWordAfter(line, "appattempt_"))))
    return attempt->app;
  return ParseAppId("application_" + std::string(FindWordAfter(line, "application_")));
}

// Matches only scheduler messages: app diagnostics are also logged, and contain arbitrary text.
std::string_view FindQueueName(std::string_view line) {
  for (const auto& [prefix, marker] : {std::pair("Scheduler: Accepted application ", " in queue: "),
                                       {"Scheduler: Added Application Attempt ", " in queue "},
                                       {"Queue: Application added - appId: ", " leaf-queue: "},
                                       {"Scheduler: App: ", " to: "},
                                       {"RMAuditLogger: USER=", "\tQUEUENAME="}}) {
    const size_t position = line.find(prefix);
    if (position != kNotFound && line.find(": ") >= position)
      return FindWordAfter(line.substr(position), marker);
  }
  return {};
}

void AddToFailure(std::string_view line, DaemonLog::Failure& failure) {
  if (Consume(line, "at ")) {
    failure.methods += ConsumeUntil(line, '(');
    failure.methods += ' ';
    return;
  }
  Consume(line, "Caused by: ");
  const std::string_view name = line.substr(0, line.find_first_of(": "));
  if (!name.ends_with("Exception") && !name.ends_with("Error")) return;
  failure.exception = name.substr(name.rfind('.') + 1);
  if (const std::string_view path = FindWordAfter(line, "FSRMStateRoot/", " \t:"); !path.empty())
    failure.path = path;
}

}  // namespace

int64_t FindMaxEpoch(std::string_view text, int64_t max_epoch) {
  constexpr std::string_view kPrefix = "container_e";
  int64_t max_found = 0;
  for (size_t position = text.find(kPrefix); position != kNotFound; position = text.find(kPrefix)) {
    text.remove_prefix(position + kPrefix.size());
    std::string_view digits = text.substr(0, 8);
    const int64_t epoch = ParseInteger<int64_t>(ConsumeUntil(digits, '_')).value_or(0);
    if (epoch <= max_epoch) max_found = std::max(max_found, epoch);
  }
  return max_found;
}

bool DaemonLog::Add(std::string_view text) {
  if (text.find("resourcemanager.") == kNotFound && text.find("ResourceManager") == kNotFound)
    return false;
  max_observed_epoch = std::max(max_observed_epoch, FindMaxEpoch(text, kMaxPlausibleEpoch));
  std::optional<AppId> recovering;
  bool in_trace = false;
  while (!text.empty()) {
    const std::string_view line = TrimWhitespace(ConsumeUntil(text, '\n'));
    // Each log message starts with a date, which ends the previous message's stack trace.
    if (!line.empty() && line[0] >= '0' && line[0] <= '9') in_trace = false;
    if (in_trace) {
      AddToFailure(line, *failure);
    } else if (line.find("Failed to load/recover state") != kNotFound) {
      failure = Failure{.recovering = std::exchange(recovering, std::nullopt)};
      in_trace = true;
    } else if (line.find(": Recovering a") != kNotFound) {
      recovering = FindAppId(line);
    } else if (const std::string_view queue = FindQueueName(line);
               !queue.empty() && queue != "null") {
      if (const std::optional<AppId> app = FindAppId(line)) queues[*app] = queue;
    }
  }
  return true;
}

}  // namespace statefsck::yarn
