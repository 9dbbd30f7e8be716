// A self-contained page. Each list renders its first rows as HTML and embeds all rows as lines of
// text, from which the script renders those that match a filter.
#include <fmt/format.h>

#include "formats/digest.h"
#include "formats/text.h"
#include "formats/time.h"
#include "repair/core/plan.h"
#include "src/reports/html/assets.h"
#include "src/reports/html/charts.h"
#include "src/reports/report.h"
#include "src/reports/table.h"

namespace statefsck {
namespace {

constexpr size_t kMaxShownRows = 25;

// The first column is the severity or loss, which sets the row's colour and is a filter option.
using Line = std::array<std::string, 4>;

void PrintList(std::string_view name, const Line& titles, size_t count,
               const std::function<Line(size_t)>& get_line) {
  fmt::print(
      R"(<div class="list" data-name="{0}"><p class="controls" hidden><input type="search" placeholder="Filter" aria-label="Filter {0}"> )"
      R"(<select aria-label="{1}"></select></p><table><thead><tr><th>{1}<th>{2}<th>{3}<th>{4}<tbody>)",
      name, titles[0], titles[1], titles[2], titles[3]);
  for (size_t i = 0; i < std::min(count, kMaxShownRows); ++i) {
    const Line line = get_line(i);
    fmt::print(R"(<tr class="{}">)", line[0]);
    for (const std::string& cell : line) fmt::print("<td>{}", EscapeHtml(cell));
  }
  fmt::print(
      R"(</table><p><span class="count">Showing {} of {}.</span> <button hidden>Show more</button></p><template>)",
      std::min(count, kMaxShownRows), FormatInteger(count));
  PrintRows({.rows = count, .fill = [](size_t, std::span<Cell>) {}},
            [&](size_t row, std::span<const Cell> /*cells*/, std::string& out) {
              for (const std::string& cell : get_line(row)) out.append(EscapeHtml(cell)) += '\t';
              out.back() = '\n';
            });
  fmt::print("</template></div>\n");
}

void PrintFindingsList(std::string_view title, std::string_view name, const Findings& findings) {
  const std::vector<Finding>& all = findings.GetAll();
  if (all.empty()) return;
  fmt::print("<h3>{}</h3><dl>", title);
  for (const std::vector<const Finding*>& group : GroupByType(findings)) {
    const Finding& first = *group.front();
    fmt::print(R"(<dt><b class="{0}">{0}</b> <code>{1}</code> &times; {2}<dd>{3} <em>{4}</em>)",
               ToString(first.severity), first.type->id, FormatInteger(group.size()),
               EscapeHtml(first.type->effect), EscapeHtml(first.type->remedy));
  }
  fmt::print("</dl>");
  PrintList(name, {"Severity", "Finding", "Path", "What was found"}, all.size(), [&](size_t i) {
    return Line{std::string(ToString(all[i].severity)), std::string(all[i].type->id), all[i].path,
                all[i].message};
  });
}

void PrintPlanSection(const PlanReport& report) {
  const Plan& plan = *report.plan;
  fmt::print("<h3>Plan</h3><p>{}", EscapeHtml(report.note));
  if (plan.steps().empty()) return fmt::print(" There are no steps.");
  const auto count = [&](Loss loss) {
    return FormatInteger(std::ranges::count(plan.steps(), loss, &Step::loss));
  };
  fmt::print(
      R"( {0}, after which the store is <b class="{1}">{1}</b>. {2}</p><p>Cost, in steps: nothing {3}, history {4}, )"
      R"(<b class="{6}">live {5}</b>. {7}</p>)",
      FormatCount(plan.steps_size(), "step"),
      ToString(report.applied_verdict.value_or(report.left.GetVerdict())),
      report.prune_statistics ? Describe(*report.prune_statistics) : "", count(LOSS_NONE),
      count(LOSS_HISTORY), count(LOSS_LIVE), count(LOSS_LIVE) == "0" ? "" : "live",
      report.applied_verdict ? "It has been applied." : "It has not been applied.");
  std::vector<FoldedStep> steps = FoldSteps(plan);
  std::ranges::stable_partition(
      steps, [](const FoldedStep& folded_step) { return folded_step.step->loss() == LOSS_LIVE; });
  PrintList("plan", {"Loss", "Action", "Path", "Why"}, steps.size(), [&](size_t i) {
    const Step& step = *steps[i].step;
    return Line{std::string(ToString(step.loss())), std::string(ToString(step.action())),
                steps[i].FormatSubject(), step.reason()};
  });
  for (const std::string& instruction : report.instructions)
    fmt::print("<p>{}</p>", EscapeHtml(instruction));
  if (!report.output.empty())
    fmt::print("<p>The new store is <code>{}</code>.</p>", EscapeHtml(report.output));
  if (!report.undo_command.empty())
    fmt::print("<p>To put everything back:</p><pre>{}</pre>", EscapeHtml(report.undo_command));
  if (report.left.GetVerdict() != Verdict::kHealthy)
    PrintFindingsList("What would remain", "remaining", report.left);
}

void PrintSection(const StoreReport& report, size_t index) {
  fmt::print(R"(<section id="store-{0}"><h2><span class="verdict {1}">{1}</span> )", index,
             ToString(report.GetVerdict()));
  if (!report.error.empty())
    return fmt::print("{} could not be checked.</h2><p>{}</p></section>\n",
                      EscapeHtml(report.location), EscapeHtml(report.error));
  fmt::print("{}</h2><p>{}<br>{}</p>\n", report.DescribeVerdict(),
             EscapeHtml(report.DescribeStore()), EscapeHtml(report.DescribeAssumptions()));
  PrintFindingsList("Findings", "findings", report.findings);
  PrintFindingsList("Ignored findings", "ignored", report.ignored);
  if (report.plan) PrintPlanSection(*report.plan);
  for (const Suggestion& suggestion : report.suggestions)
    fmt::print("<p>{}</p><pre>{}</pre>", EscapeHtml(suggestion.why),
               EscapeHtml(suggestion.command));
  fmt::print("{}</section>\n", report.charts);
}

class HtmlReporter : public VerdictReporter {
 public:
  void PrintStores(std::span<const StoreReport> reports) override {
    fmt::print(
        R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'sha256-{}'">
<title>statefsck: {}</title><style>{}</style></head><body><h1>statefsck report, {}</h1>
)",
        EncodeBase64(ComputeSha256(kPageScript)),
        reports.size() == 1 ? EscapeHtml(reports[0].location)
                            : FormatCount(reports.size(), "store"),
        kPageStyle, FormatTime(GetCurrentTimeMs()));
    for (size_t i = 0; i < reports.size() && reports.size() > 1; ++i) {
      fmt::print(
          R"(<div class="summary"><b class="{0}">{0}</b> <a href="#store-{1}">{2}</a></div>)",
          ToString(reports[i].GetVerdict()), i, EscapeHtml(reports[i].location));
    }
    for (size_t i = 0; i < reports.size(); ++i) PrintSection(reports[i], i);
    fmt::print("<script>{}</script></body></html>\n", kPageScript);
  }
};

}  // namespace

std::unique_ptr<VerdictReporter> MakeHtmlReporter() { return std::make_unique<HtmlReporter>(); }

}  // namespace statefsck
