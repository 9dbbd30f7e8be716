#include "formats/text.h"
#include "repair/journal/plan_file.h"
#include "repair/targets/hdfs_target.h"
#include "src/commands/commands.h"
#include "src/commands/confirmation.h"
#include "src/registry/registry.h"
#include "src/reports/report.h"

namespace statefsck {

int RunApply(const ApplyArguments& options) {
  const Plan plan = LoadPlan(options.plan_file);
  const CommandContext context(options);
  const Store store = OpenStore(plan.store(), context.GetConnectionOptions());
  const std::string access_options = context.FormatAccessOptions(store);
  const std::string line =
      fmt::format("statefsck apply {}{}{}", QuoteShellArgument(options.plan_file), access_options,
                  FormatWriteOptions(options));
  RequireWithinMaxLoss(plan, options, line, true);
  const Command command =
      MakeCommand({"apply", plan.SerializeAsString()}, line + FormatMaxLoss(plan, options));
  LivenessEndpoints endpoints = plan.liveness_endpoints();
  endpoints.MergeFrom(context.GetLivenessEndpoints(store));
  PlanExecutor executor(store, GetJournalDirectory(store, options), endpoints,
                        CreateWriteGuard(store, endpoints), MakeConfirmation(store, options),
                        access_options);
  bool written = executor.FinishInterruptedRun(command, [&] { return Plan(plan); });
  if (!written && !IsApplied(plan, *executor.ReopenStore().source)) {
    executor.Apply(plan, command);
    written = true;
  }
  MakeReporter(options)->PrintWriteReport(
      {.location = store.location,
       .what = written ? "applied" : "already applied",
       .changes = plan.steps_size(),
       .journal = written ? executor.GetJournalDirectory().GetPath() : "",
       .undo_command = written ? executor.GetUndoCommand() : "",
       .advice =
           executor.GetQuarantine().empty() ? "" : FormatPurgeAdvice(executor.GetQuarantine())});
  return 0;
}

}  // namespace statefsck
