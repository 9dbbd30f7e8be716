// The layout is for use during an incident: the verdict first, repeated findings folded, and the
// next command last.
#include "formats/text.h"

#include <fmt/ranges.h>

#include <array>

#include "formats/time.h"
#include "repair/core/plan.h"
#include "src/reports/report.h"
#include "src/reports/terminal.h"

namespace statefsck {
namespace {

constexpr size_t kHeadlineIndent = 10;
constexpr size_t kFindingIndent = 11;
constexpr size_t kMaxShownRepeats = 10;
constexpr size_t kMaxShownSteps = 25;

std::string ColorizeVerdict(Verdict verdict, size_t width = 0) {
  constexpr std::array kLabels = {"HEALTHY", "DEGRADED", "BLOCKED", "UNKNOWN"};
  constexpr std::array kColors = {Color::kGreen, Color::kYellow, Color::kRed, Color::kMagenta};
  const auto index = static_cast<size_t>(verdict);
  return ColorizeText(fmt::format("{:{}}", kLabels.at(index), width), kColors.at(index));
}

void PrintHeadline(const StoreReport& report) {
  fmt::print("{}{}\n", ColorizeVerdict(report.GetVerdict(), kHeadlineIndent),
             report.DescribeVerdict());
  PrintLine(kHeadlineIndent, report.DescribeStore());
  PrintLine(kHeadlineIndent, report.DescribeAssumptions());
  for (const std::vector<const Finding*>& group : GroupByType(report.ignored)) {
    PrintLine(
        kHeadlineIndent,
        fmt::format("Ignored: {} [{}].", FormatCount(group.size(), "finding"), group[0]->type->id));
  }
}

void PrintSummary(std::span<const StoreReport> reports) {
  fmt::print("\nSummary\n");
  for (const StoreReport& report : reports) {
    fmt::print("  {}{}{}\n", ColorizeVerdict(report.GetVerdict(), kHeadlineIndent),
               EscapeControlCharacters(report.location),
               report.error.empty() ? "" : " (could not be checked)");
  }
  std::vector<std::string> counts;
  for (const auto& [verdict, count] : CountVerdicts(reports))
    counts.push_back(fmt::format("{} {}", FormatInteger(count), ToString(verdict)));
  fmt::print("{}: {}.\n", FormatCount(reports.size(), "store"), fmt::join(counts, ", "));
}

std::string FormatHeading(const RecordDetail& detail) {
  const std::string subject = fmt::format("{} {}", detail.kind, detail.path);
  const std::string size = FormatCount(detail.size, "byte");
  if (!detail.revision_info) return fmt::format("{} ({})", subject, size);
  const RevisionInfo& revision_info = *detail.revision_info;
  return fmt::format("{} (version {}{}: {})", subject, revision_info.number,
                     revision_info.time > 0 ? ", " + FormatTime(revision_info.time) : "",
                     revision_info.deleted ? "deleted" : size);
}

void PrintFinding(const Finding& finding) {
  constexpr std::array kColors = {Color::kPlain, Color::kYellow, Color::kMagenta, Color::kRed};
  fmt::print("  {}{}  [{}]\n",
             ColorizeText(fmt::format("{:9}", ToString(finding.severity)),
                          kColors.at(static_cast<size_t>(finding.severity))),
             EscapeControlCharacters(finding.path.empty() ? "." : finding.path), finding.type->id);
  PrintLine(kFindingIndent, finding.message);
}

void PrintFields(const Field::Group& fields, size_t indent) {
  for (const Field& field : fields) {
    std::visit(
        [&](const auto& value) {
          if constexpr (std::is_same_v<decltype(value), const Field::Group&>) {
            PrintLine(indent, field.name + ":");
            PrintFields(value, indent + 2);
          } else {
            PrintLine(indent, fmt::format("{}: {}", field.name, value));
          }
        },
        field.value);
  }
}

class TextReporter : public Reporter {
 public:
  explicit TextReporter(bool fold_repeats) : fold_repeats_(fold_repeats) {}

  void PrintStores(std::span<const StoreReport> reports) override {
    bool first = true;
    for (const StoreReport& report : reports) {
      if (!report.error.empty()) continue;
      if (!std::exchange(first, false)) fmt::print("\n");
      PrintHeadline(report);
      PrintFindings(report.findings);
      PrintSuggestions(report.suggestions);
    }
    if (reports.size() > 1) PrintSummary(reports);
  }

  void PrintPlanPreview(const StoreReport& report) override {
    PrintHeadline(report);
    PrintFindings(report.findings);
    PrintPlan(*report.plan, report.findings);
  }

  void PrintPlanResult(const StoreReport& report) override {
    const PlanReport& plan = *report.plan;
    if (plan.applied_verdict) {
      fmt::print("\nDone. {} is {}.\n",
                 plan.output.empty() ? "The store"
                                     : "The new store " + EscapeControlCharacters(plan.output),
                 ColorizeVerdict(*plan.applied_verdict));
    }
    for (size_t i = 0; i < plan.instructions.size(); ++i)
      PrintLine(2, fmt::format("{}. {}", i + 1, plan.instructions[i]));
    PrintUndoHint(plan.undo_command);
    PrintSuggestions(report.suggestions);
  }

  void PrintWriteReport(const WriteReport& report) override {
    PrintLine(0, fmt::format("{}: {}{}.", report.location,
                             report.changes > 0 ? FormatCount(report.changes, "change") + " " : "",
                             report.what));
    if (report.epoch_kept) PrintLine(0, "The epoch has advanced since, and was left as it is.");
    if (!report.advice.empty()) PrintLine(0, report.advice);
    PrintUndoHint(report.undo_command);
  }

  void PrintDetails(std::span<const RecordDetail> details) override {
    for (const RecordDetail& detail : details) {
      if (&detail != details.data()) fmt::print("\n");
      PrintLine(0, FormatHeading(detail));
      if (!detail.damage.empty()) {
        fmt::print("  {} {}{}\n", ColorizeText("DAMAGED", Color::kRed),
                   EscapeControlCharacters(detail.damage),
                   detail.error_offset
                       ? fmt::format(" It breaks at offset {}.", *detail.error_offset)
                       : "");
      }
      PrintFields(detail.fields, 2);
    }
  }

  void PrintFindingTypes(std::span<const FindingCategory> categories) override {
    for (const FindingCategory& category : categories) {
      if (!category.title.empty()) fmt::print("{}\n\n", category.title);
      for (const FindingType* type : category.types) {
        fmt::print("{} ({})\n", type->id, ToString(type->severity));
        PrintParagraph(2, type->effect);
        PrintParagraph(2, fmt::format("Remedy: {}", type->remedy));
        if (!category.title.empty()) fmt::print("\n");
      }
    }
  }

 private:
  // Groups findings by type, and prints the effect on the daemon once per group.
  void PrintFindings(const Findings& findings) const {
    for (const std::vector<const Finding*>& group : GroupByType(findings)) {
      fmt::print("\n");
      const size_t shown_count =
          fold_repeats_ ? std::min(group.size(), kMaxShownRepeats) : group.size();
      for (size_t i = 0; i < shown_count; ++i) PrintFinding(*group[i]);
      PrintFolded(group.size() - shown_count, kFindingIndent);
      const Finding& first = *group.front();
      if (first.severity != Severity::kNotice) PrintParagraph(kFindingIndent, first.type->effect);
      if (first.severity == Severity::kUnknown) PrintParagraph(kFindingIndent, first.type->remedy);
    }
  }

  void PrintPlan(const PlanReport& report, const Findings& initial_findings) const {
    const auto& steps = report.plan->steps();
    if (!report.note.empty()) {
      fmt::print("\n");
      PrintParagraph(0, report.note);
    }
    if (steps.empty()) {
      if (!report.note.empty()) return;
      fmt::print("\n{}\n", initial_findings.GetVerdict() == Verdict::kHealthy
                               ? "There is nothing to repair."
                               : "No repair can be planned.");
      for (const Finding& finding : initial_findings.GetAll()) {
        if (finding.severity != Severity::kBlocker || initial_findings.HasUnknownContent())
          continue;
        PrintParagraph(2, finding.type->remedy);
        break;
      }
      return;
    }
    fmt::print("\nPlan: {}, after which the store is {}.\n{}\n", FormatCount(steps.size(), "step"),
               ColorizeVerdict(report.left.GetVerdict()),
               report.prune_statistics ? Describe(*report.prune_statistics) + "\n" : "");
    std::vector<FoldedStep> lines =
        fold_repeats_ ? FoldSteps(*report.plan) : std::vector<FoldedStep>();
    for (int i = 0; i < steps.size() && !fold_repeats_; ++i) lines.push_back({&steps[i]});
    size_t hidden_count = 0;
    for (size_t i = 0; i < lines.size(); ++i) {
      const Step& step = *lines[i].step;
      // A step with LOSS_LIVE is always printed.
      if (fold_repeats_ && i >= kMaxShownSteps && step.loss() != LOSS_LIVE) {
        hidden_count += 1 + lines[i].below;
        continue;
      }
      fmt::print("  {:8} {}  [loss: {}]\n", ToString(step.action()),
                 EscapeControlCharacters(lines[i].FormatSubject()),
                 step.loss() == LOSS_LIVE ? ColorizeText("live", Color::kRed)
                                          : std::string(ToString(step.loss())));
      PrintLine(kFindingIndent, step.reason());
    }
    PrintFolded(hidden_count, 2);
    if (report.left.GetVerdict() != Verdict::kHealthy) {
      fmt::print("\nWhat would remain:\n");
      PrintFindings(report.left);
    }
  }

  static void PrintFolded(size_t count, size_t indent) {
    if (count > 0)
      PrintLine(indent, fmt::format("... and {} more; --all lists them.", FormatInteger(count)));
  }

  static void PrintUndoHint(const std::string& command) {
    if (command.empty()) return;
    PrintLine(0, "To put everything back:");
    PrintLine(2, command);
  }

  static void PrintSuggestions(std::span<const Suggestion> suggestions) {
    for (const Suggestion& suggestion : suggestions) {
      fmt::print("\n{}\n", suggestion.why);
      PrintLine(2, suggestion.command);
    }
  }

  bool fold_repeats_;
};

}  // namespace

std::unique_ptr<Reporter> MakeTextReporter(bool fold_repeats) {
  return std::make_unique<TextReporter>(fold_repeats);
}

}  // namespace statefsck
