#include "scanners/yarn/rules.h"

#include <fmt/format.h>

#include "scanners/core/parallel.h"
#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/inventory_summary.h"
#include "scanners/yarn/rule_context.h"
#include "scanners/yarn/scan.h"
#include "scanners/zookeeper/finding_types.h"

namespace statefsck::yarn {

namespace {

// Corruption that the storage silently skips is a blocker if the remaining records stop the RM. A
// corrupt record that only salvage exposes is not.
void AdjustSilentCorruptionSeverity(const Source& daemon_view, const Settings& settings,
                                    Findings& findings) {
  const Findings daemon_findings = CheckState(daemon_view, settings).findings;
  if (!daemon_findings.Has(Severity::kBlocker)) {
    for (Finding& finding : findings.GetAll()) {
      if (finding.rewrite || finding.severity != Severity::kBlocker) continue;
      finding.severity = Severity::kLoss;
      finding.message += " The RM would not get this write.";
    }
    return;
  }
  const Finding& cause = daemon_findings.GetAll().front();
  for (Finding& finding : findings.GetAll()) {
    if (!finding.rewrite || finding.severity != Severity::kLoss) continue;
    finding.severity = Severity::kBlocker;
    finding.message +=
        fmt::format(" With what is left, the RM stops at {} [{}].", cause.path, cause.type->id);
  }
}

// A fuzzy snapshot saves records at different times, so they may be mutually inconsistent.
void DowngradeFuzzyFindings(Findings& findings) {
  for (Finding& finding : findings.GetAll()) {
    if (finding.severity == Severity::kLoss &&
        (finding.HasType(kAttemptMissing) || finding.HasType(kAttemptOutcomeLost) ||
         finding.HasType(kEpochTooLow) || finding.HasType(kKeyMissing) ||
         finding.HasType(kProxyCaIncomplete))) {
      finding.severity = Severity::kNotice;
      finding.message += " The snapshot may only have caught a change halfway.";
    }
  }
}

}  // namespace

CheckResult CheckState(const Source& store, const Settings& settings) {
  return CheckState(store, Scan(store, settings), settings);
}

CheckResult CheckState(const Source& store, Inventory inventory, const Settings& settings) {
  CheckResult result{.inventory = std::move(inventory)};
  result.writer_releases = FindWriterReleases(result.inventory);
  result.candidates =
      settings.release ? Releases{*settings.release, *settings.release} : result.writer_releases;
  const RuleContext context{result.inventory, settings, result.writer_releases, result.candidates,
                            result.findings};
  store.Inspect(result.findings);
  std::vector groups = {CheckApps, CheckEntries, CheckStore, CheckSecrets};
  if (store.GetBackend() == Backend::kZooKeeper) groups.insert(groups.begin(), CheckZnodes);
  std::vector<Findings> parts(groups.size());
  ParallelFor(groups.size() + 1, result.inventory.IsLarge() ? 1 : groups.size() + 1,
              [&](int /*worker*/, size_t i) {
                if (i == groups.size()) {
                  result.apps = CountApps(result.inventory);
                } else {
                  groups[i]({result.inventory, settings, result.writer_releases, result.candidates,
                             parts[i]});
                }
              });
  for (Findings& part : parts)
    std::ranges::move(part.GetAll(), std::back_inserter(result.findings.GetAll()));
  if (const Source* daemon_view = store.GetDaemonView())
    AdjustSilentCorruptionSeverity(*daemon_view, settings, result.findings);
  if (result.findings.Has(kZooKeeperSnapshotFuzzy)) DowngradeFuzzyFindings(result.findings);
  if (settings.log.failure) CheckLoggedFailure(context, *settings.log.failure);
  result.findings.Sort();
  return result;
}

std::string FormatVersion(const Inventory& store) {
  const Version* version = FindLoaded(store.versions);
  if (version == nullptr || !version->is_complete) return "";
  return fmt::format("{}.{}", version->major_number, version->minor_number);
}

std::string DescribeContents(const CheckResult& check_result) {
  const Inventory& store = check_result.inventory;
  const AppCounts& apps = check_result.apps;
  if (!store.WasStarted())
    return store.first_unreadable_path.empty() ? "never started" : "unreadable";
  return fmt::format("{} ({} running), {}", FormatCount(apps.all, "app"),
                     FormatInteger(apps.running),
                     FormatCount(std::ranges::count_if(store.tokens, &Record::IsLoaded), "token"));
}

}  // namespace statefsck::yarn
