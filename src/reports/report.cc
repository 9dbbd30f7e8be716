#include "src/reports/report.h"

#include <fmt/format.h>

#include <map>

#include "formats/path.h"
#include "formats/text.h"

namespace statefsck {

Verdict StoreReport::GetVerdict() const {
  return error.empty() ? GetWorseVerdict(findings.GetVerdict(), ignored.GetVerdict())
                       : Verdict::kUnknown;
}

std::string StoreReport::DescribeVerdict() const {
  constexpr std::array kVerdictDescriptions = {
      "will start from this store and lose nothing.",
      "will start from this store, but silently lose or corrupt something.",
      "will not start from this store.",
      "may or may not start: part of the store could not be read or evaluated."};
  return fmt::format("The {} {}", daemon,
                     kVerdictDescriptions.at(static_cast<size_t>(GetVerdict())));
}

std::string StoreReport::DescribeStore() const {
  return fmt::format("{} store{}{} at {}: {}", GetDisplayName(backend), version.empty() ? "" : " ",
                     version, location, contents);
}

std::string StoreReport::DescribeAssumptions() const {
  return fmt::format(
      "Evaluated for {} with {}{}.", release,
      configuration.empty() ? "default settings" : "the settings in " + configuration,
      unchecked.empty() ? "" : fmt::format("; {} were not checked", unchecked));
}

std::array<std::pair<Verdict, size_t>, 4> CountVerdicts(std::span<const StoreReport> reports) {
  std::array<std::pair<Verdict, size_t>, 4> counts;
  for (size_t i = 0; i < counts.size(); ++i) {
    const auto verdict = static_cast<Verdict>(i);
    counts.at(i) = {verdict, std::ranges::count(reports, verdict, &StoreReport::GetVerdict)};
  }
  return counts;
}

std::vector<std::vector<const Finding*>> GroupByType(const Findings& findings) {
  std::vector<std::vector<const Finding*>> groups;
  std::map<std::pair<Severity, const FindingType*>, size_t> group_indices;
  for (const Finding& finding : findings.GetAll()) {
    const auto [group, is_new] =
        group_indices.try_emplace({finding.severity, finding.type}, groups.size());
    if (is_new) groups.emplace_back();
    groups[group->second].push_back(&finding);
  }
  return groups;
}

std::vector<FoldedStep> FoldSteps(const Plan& plan) {
  std::vector<FoldedStep> folded;
  for (auto step = plan.steps().rbegin(); step != plan.steps().rend(); ++step) {
    const Step* head = folded.empty() ? nullptr : folded.back().step;
    if (head != nullptr && IsWithin(step->path(), head->path()) &&
        step->action() == head->action() && step->loss() == head->loss() &&
        step->reason() == head->reason()) {
      ++folded.back().below;
    } else {
      folded.push_back({&*step});
    }
  }
  std::ranges::reverse(folded);
  return folded;
}

std::string FoldedStep::FormatSubject() const {
  return below == 0 ? step->path()
                    : fmt::format("{} and {} below it", step->path(), FormatInteger(below));
}

std::string Describe(const PruneStatistics& prune_statistics) {
  return fmt::format("It frees {}: {} removed ({}){}.", FormatByteSize(prune_statistics.bytes),
                     FormatCount(prune_statistics.records, "record"),
                     FormatCount(prune_statistics.apps, "app"),
                     prune_statistics.trimmed > 0
                         ? fmt::format(", {} shortened", FormatInteger(prune_statistics.trimmed))
                         : "");
}

std::unique_ptr<Reporter> MakeReporter(const ReportArguments& options) {
  return options.format == "json" ? MakeJsonReporter() : MakeTextReporter(!options.all);
}

std::unique_ptr<VerdictReporter> MakeVerdictReporter(const ReportArguments& options) {
  if (options.format == "html") return MakeHtmlReporter();
  if (options.format == "junit") return MakeJunitReporter();
  if (options.format == "prometheus") return MakePrometheusReporter();
  return MakeReporter(options);
}

}  // namespace statefsck
