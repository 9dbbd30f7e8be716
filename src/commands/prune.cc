#include "formats/text.h"
#include "src/commands/commands.h"
#include "src/commands/plan_workflow.h"
#include "src/context/selectors.h"

namespace statefsck {
namespace {

std::string FormatPruneNote(const PruneOptions& prune_options,
                            const PruneStatistics& prune_statistics, const Findings& left) {
  if (left.FindStorageDamage() != nullptr)
    return "Nothing can be pruned while the store's own files are damaged: repair it first.";
  if (left.HasUnknownContent())
    return "Nothing can be pruned while part of the store cannot be read.";
  if (prune_options.empty()) {
    return "No selector was given, so nothing is pruned. Give --keep, --older-than, --user, "
           "--queue, --state, --ids-from, --expired-tokens or --trim-diagnostics.";
  }
  std::string note =
      prune_statistics.records + prune_statistics.trimmed == 0 ? "There is nothing to prune. " : "";
  if (prune_statistics.skipped_apps > 0)
    note += fmt::format("Of the apps selected, {} will stay: running, or not known to have ended. ",
                        FormatInteger(prune_statistics.skipped_apps));
  if (const int64_t unmatched_count = prune_options.apps.ids && prune_options.RemovesApps()
                                          ? std::ssize(*prune_options.apps.ids) -
                                                prune_statistics.apps -
                                                prune_statistics.skipped_apps
                                          : 0;
      unmatched_count > 0)
    note += fmt::format("Of the ids given, {} matched no selected app. ",
                        FormatInteger(unmatched_count));
  return std::string(TrimWhitespace(note));
}

}  // namespace

int RunPrune(const PruneArguments& options) {
  const CommandContext context(options);
  const std::vector<std::string> id_texts = ReadIdFiles(options);
  // The content of an id file decides the plan, and its name does not.
  SelectorArguments selectors = options;
  selectors.id_files.clear();
  for (auto* values : {&selectors.users, &selectors.queues, &selectors.states})
    std::ranges::sort(*values);
  std::vector<std::string> arguments = id_texts;
  arguments.push_back(FormatSelectors(selectors));
  std::optional<std::string> standard_input;
  if (const auto dash = std::ranges::find(options.id_files, "-"); dash != options.id_files.end())
    standard_input = id_texts[dash - options.id_files.begin()];
  const auto planner = [&](const Store& /*store*/, Driver& driver, PlanBuilder& plan_builder,
                           PlanReport& report) {
    const PruneOptions prune_options =
        ParsePruneOptions(options, id_texts, context.GetNow(),
                          [&](std::string_view text) { return driver.IsAppId(text); });
    report.left = driver.PlanPrune(plan_builder, prune_options, report.prune_statistics.emplace());
    report.note = FormatPruneNote(prune_options, *report.prune_statistics, report.left);
    if (!options.apply && standard_input)
      report.note += (report.note.empty() ? "" : " ") +
                     std::string("The command below needs the same ids on its input, and --yes.");
  };
  PlanAndExecute(options, context,
                 {"prune", FormatSelectors(options), arguments, planner, true, standard_input});
  return 0;
}

}  // namespace statefsck
