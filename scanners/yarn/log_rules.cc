// Attributes the failure in a ResourceManager's log to the record that caused it. Most exceptions
// name no file, but the stack trace shows which kind of record was being read.
#include <fmt/format.h>

#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

struct Phase {
  std::string_view method;
  std::string_view path;  // The prefix of the paths that `method` reads.
};

// If a stack trace contains several of these methods, the first listed is the innermost.
constexpr Phase kPhases[] = {{"createAndGetAMRMToken", kAmKeysRoot},
                             {"AMRMTokenSecretManager", kAmKeysRoot},
                             {"getAndIncrementEpoch", kEpochPath},
                             {"checkVersion", kVersionPath},
                             {"RMDTSecretManager", kTokenRoot},
                             {"RMDelegationTokenSecretManager", kTokenRoot},
                             {"Reservation", kReservationRoot},
                             {"ProxyCA", kCaRoot},
                             {"RMApp", kAppRoot}};

}  // namespace

void CheckLoggedFailure(const RuleContext& context, const DaemonLog::Failure& failure) {
  const auto* phase = std::ranges::find_if(kPhases, [&](const Phase& candidate) {
    return failure.methods.find(candidate.method) != std::string::npos;
  });
  std::string_view path = failure.path;
  if (path.empty() && phase != std::end(kPhases)) path = phase->path;
  // The RM logs an app after constructing it, so only a later failure concerns the logged app.
  const bool concerns_logged_app = failure.recovering && path == kAppRoot &&
                                   failure.methods.find("RecoveredTransition") != std::string::npos;
  std::vector<Finding*> causes;
  for (Finding& finding : context.findings.GetAll()) {
    const bool matches_failure =
        path.empty() ? finding.rewrite.has_value() : finding.path.starts_with(path);
    if (finding.severity >= Severity::kUnknown && matches_failure &&
        (!concerns_logged_app ||
         (finding.app && finding.app->id == ToString(*failure.recovering)))) {
      causes.push_back(&finding);
    }
  }
  for (Finding* cause : causes) {
    cause->message +=
        fmt::format(" This {} the {} in the RM's log.",
                    causes.size() == 1 ? "caused" : "may have caused", failure.exception);
  }
  if (causes.empty()) {
    context.AddFinding(
        kLogFailureUnexplained, path,
        fmt::format("The RM's log shows a start that failed with {}.", failure.exception));
  }
}

}  // namespace statefsck::yarn
