// The Prometheus text format, for node_exporter's textfile collector and the Pushgateway.
#include <fmt/format.h>

#include <map>

#include "formats/text.h"
#include "formats/time.h"
#include "src/reports/report.h"

namespace statefsck {
namespace {

// Keyed by label set, because each series may appear only once.
using Series = std::map<std::string, int64_t>;

std::string FormatLabels(const StoreReport& report) {
  std::string location;
  for (const char c : EscapeControlCharacters(report.location))
    location.append(c == '"' || c == '\\' ? "\\" : "") += c;
  return fmt::format(R"(location="{}",system="{}",backend="{}")", location, report.system,
                     report.error.empty() ? ToString(report.backend) : "");
}

void PrintGauge(std::string_view name, std::string_view help, const Series& series) {
  fmt::print("# HELP statefsck_{0} {1}\n# TYPE statefsck_{0} gauge\n", name, help);
  for (const auto& [labels, value] : series)
    fmt::print("statefsck_{}{{{}}} {}\n", name, labels, value);
}

class PrometheusReporter : public VerdictReporter {
 public:
  void PrintStores(std::span<const StoreReport> reports) override {
    Series verdicts, timestamps, apps, running, severities, finding_counts;
    for (const StoreReport& report : reports) {
      const std::string labels = FormatLabels(report);
      verdicts[labels] = static_cast<int>(report.GetVerdict());
      timestamps[labels] = GetCurrentTimeMs() / 1000;
      if (!report.error.empty()) continue;
      apps[labels] = static_cast<int64_t>(report.apps);
      running[labels] = static_cast<int64_t>(report.running);
      const auto format_severity_labels = [&](Severity severity) {
        return fmt::format(R"({},severity="{}")", labels, ToString(severity));
      };
      for (const Severity severity : kSeverities)
        severities[format_severity_labels(severity)] =
            std::ranges::count(report.findings.GetAll(), severity, &Finding::severity);
      for (const std::vector<const Finding*>& group : GroupByType(report.findings))
        finding_counts[fmt::format(R"({},id="{}")", format_severity_labels(group[0]->severity),
                                   group[0]->type->id)] = std::ssize(group);
    }
    PrintGauge("verdict", "0 healthy, 1 degraded, 2 blocked, 3 unknown.", verdicts);
    PrintGauge("check_timestamp_seconds", "When the store was checked.", timestamps);
    PrintGauge("apps", "Apps in the store.", apps);
    PrintGauge("running_apps", "Apps in the store that are running.", running);
    PrintGauge("findings", "Findings of each severity.", severities);
    PrintGauge("findings_by_id", "Findings of each kind that there are any of.", finding_counts);
  }
};

}  // namespace

std::unique_ptr<VerdictReporter> MakePrometheusReporter() {
  return std::make_unique<PrometheusReporter>();
}

}  // namespace statefsck
