#include <spdlog/spdlog.h>

#include <set>

#include "formats/text.h"
#include "scanners/core/finding_types.h"
#include "scanners/discovery/backup_series.h"
#include "src/commands/commands.h"
#include "src/commands/confirmation.h"
#include "src/context/store_filter.h"
#include "src/registry/registry.h"

namespace statefsck {
namespace {

void CheckSeries(std::vector<StoreReport>& reports) {
  std::set<std::string> started;
  for (const StoreReport& report : reports) {
    if (report.error.empty() && !report.never_started)
      started.insert(GetSeriesKey(report.location));
  }
  for (StoreReport& report : reports) {
    if (report.never_started && started.contains(GetSeriesKey(report.location)))
      report.findings.AddFinding(kBackupEmpty, "", "Holds no record.");
  }
}

void SeparateIgnoredFindings(const CheckArguments& options, StoreReport& report) {
  std::vector<Finding>& all = report.findings.GetAll();
  const auto ignored = std::ranges::stable_partition(all, [&](const Finding& finding) {
    return std::ranges::count(options.ignore, finding.type->id) == 0;
  });
  std::ranges::move(ignored, std::back_inserter(report.ignored.GetAll()));
  all.erase(ignored.begin(), ignored.end());
  if (report.findings.GetVerdict() == Verdict::kHealthy) report.suggestions.clear();
}

// An unreadable store always fails. A notice that reaches --fail-on exits as kDegraded.
Verdict GetFailingVerdict(const StoreReport& report) {
  if (!report.error.empty()) return Verdict::kUnknown;
  const auto fails = [&](const Finding& finding) { return finding.severity >= report.fail_on; };
  return std::ranges::any_of(report.findings.GetAll(), fails)
             ? GetWorseVerdict(report.findings.GetVerdict(), Verdict::kDegraded)
             : Verdict::kHealthy;
}

}  // namespace

int RunCheck(const CheckArguments& options) {
  for (const std::string& id : options.ignore) {
    if (FindFindingType(id).empty())
      throw Error("--ignore {}: no finding has that id; `statefsck explain` lists them", id);
  }
  const Severity fail_on = std::min(
      Severity::kUnknown, *std::ranges::find(kSeverities, options.fail_on,
                                             [](Severity level) { return ToString(level); }));
  const CommandContext context(options);
  std::vector<StoreReport> reports;
  const auto on_error = [&](const std::string& location, const Error& error) {
    reports.push_back({.location = location, .error = error.what()});
  };
  const auto on_store = [&](Store found) {
    if (MatchStore(found.location, options.store) == StoreMatch::kNone) return;
    const Store store = context.ApplyEvidence(std::move(found));
    spdlog::info("checking {}", EscapeControlCharacters(store.location));
    StoreReport report = BuildStoreReport(*CreateDriver(context, store), options);
    report.fail_on = fail_on;
    const bool has_unfinished_run = ReportUnfinishedRun(store, "", context, report.findings);
    if (report.findings.GetVerdict() != Verdict::kHealthy && !has_unfinished_run &&
        !report.findings.HasUnknownContent()) {
      report.suggestions = {{"See what a repair would do and what it would cost:",
                             context.FormatCommandLine("repair", store)}};
    }
    reports.push_back(std::move(report));
  };
  ConnectionOptions access = context.GetConnectionOptions();
  access.with_backups = true;
  ForEachStore(context.GetLocations(), access, on_store, on_error);
  KeepBestMatches(reports, options.store,
                  [](const StoreReport& report) { return !report.error.empty(); });
  for (const StoreReport& report : reports) {
    if (!report.error.empty()) spdlog::error("{}", EscapeControlCharacters(report.error));
  }
  if (reports.empty()) throw Error("--store {} matches no store here", options.store);
  CheckSeries(reports);
  for (StoreReport& report : reports) SeparateIgnoredFindings(options, report);
  MakeVerdictReporter(options)->PrintStores(reports);
  Verdict failure = Verdict::kHealthy;
  for (const StoreReport& report : reports)
    failure = GetWorseVerdict(failure, GetFailingVerdict(report));
  return static_cast<int>(failure);
}

}  // namespace statefsck
