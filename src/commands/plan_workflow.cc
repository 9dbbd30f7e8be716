#include "src/commands/plan_workflow.h"

#include "formats/text.h"
#include "repair/core/error.h"
#include "repair/execution/hdfs_script.h"
#include "repair/execution/local_copy.h"
#include "repair/journal/plan_file.h"
#include "repair/targets/hdfs_target.h"
#include "src/commands/confirmation.h"

namespace statefsck {
namespace {

bool IsWritableInPlace(const Store& store) {
  return store.address.kind() != StoreAddress::READ_ONLY &&
         !(store.ensemble && store.ensemble->DescribeMissingMembers());
}

// Returns the options that execute the plan: those given, or else those valid for `store`.
std::string FormatWritingOptions(const Store& store, const PlanArguments& options) {
  if (!options.output.empty()) return FormatOption("--output", options.output);
  if (!options.script.empty()) return FormatOption("--script", options.script);
  if (!IsWritableInPlace(store))
    return store.hdfs_root.empty() ? " --output DEST" : " --script DIR";
  return FormatOption("--journal", options.journal) + " --apply" + (options.yes ? " --yes" : "");
}

// `command` is the dry-run command line, without the options that write.
std::vector<Suggestion> SuggestNextCommands(const Store& store, const Plan& plan,
                                            const PlanArguments& options,
                                            const CommandContext& context,
                                            const std::string& command) {
  std::vector<Suggestion> suggestions;
  std::string introduction = "Nothing has been changed.";
  if (const std::string alternatives = FormatAlternatives(plan); !alternatives.empty()) {
    suggestions.emplace_back(
        introduction + " To keep the apps whose queue is unknown, name each queue and plan again:",
        command + alternatives + FormatOption("--journal", options.journal) +
            FormatOption("--plan-out", options.plan_out));
    introduction = "Or accept the loss.";
  }
  Suggestion& write =
      suggestions.emplace_back(introduction, command + FormatWritingOptions(store, options));
  if (IsWritableInPlace(store)) {
    write.why += fmt::format(" Stop {}, then:", DescribeDaemons(store));
    if (!options.plan_out.empty()) {
      write.command = fmt::format("statefsck apply {}{}{}", QuoteShellArgument(options.plan_out),
                                  context.FormatAccessOptions(store), FormatWriteOptions(options));
    }
  } else {
    write.why += " This cannot be changed in place, but:";
  }
  write.command += FormatMaxLoss(plan, options);
  return suggestions;
}

// A plan, with everything that it was computed from.
struct PlannedChanges {
  PlannedChanges(Store opened, const PlanArguments& options, const CommandContext& context,
                 const PlanRequest& request)
      : store(CacheForPlanning(std::move(opened), options, request)),
        driver(CreateDriver(context, store)),
        plan_builder(*store.source) {
    *plan.mutable_store() = store.address;
    *plan.mutable_liveness_endpoints() = context.GetLivenessEndpoints(store);
    if (options.apply || !options.plan_out.empty())
      plan.set_store_fingerprint(ComputeFingerprint(*store.source));
    report = BuildStoreReport(*driver, options);
    request.plan(store, *driver, plan_builder, report.plan.emplace(&plan));
    plan_builder.MoveStepsTo(plan);
    plan.set_verdict_after(std::string(ToString(report.plan->left.GetVerdict())));
  }

  // Each read costs a round trip on a live ZooKeeper, and several system calls on a file system.
  static Store CacheForPlanning(Store store, const PlanArguments& options,
                                const PlanRequest& request) {
    if (store.server ||
        (request.reads_most_entries && store.source->GetBackend() == Backend::kFileSystem)) {
      store.source =
          CacheSource(store.source, options.output.empty() ? CacheMode::kContent
                                                           : CacheMode::kContentAndMetadata);
    }
    return store;
  }

  const Store store;
  const std::unique_ptr<Driver> driver;
  PlanBuilder plan_builder;
  Plan plan;
  StoreReport report;
};

void RequireKnownContent(const Store& store, const Findings& findings) {
  if (!findings.HasUnknownContent()) return;
  const Finding& first = *std::ranges::find_if(findings.GetAll(), IsContentUnknown);
  throw WriteRefusedError("part of {} could not be read, such as {} [{}]; restore access and retry",
                          store.location, first.path.empty() ? "its root" : first.path,
                          first.type->id);
}

std::vector<std::string> ListInstallSteps(const Store& store, const std::string& output) {
  if (store.source->GetBackend() != Backend::kZooKeeper) return {};
  std::vector<std::string> steps = {
      fmt::format("Stop every {}, and every ZooKeeper member and observer.", store.GetDaemonName()),
      "On each member, move version-2 out of the dataDir, and out of the dataLogDir if there is "
      "one. Keep both, and leave myid.",
      fmt::format("On each member, copy {} into the dataDir, owned by ZooKeeper's user. A member "
                  "that is left out or left empty can win the election and undo the repair.",
                  output),
      fmt::format("Start the members, restart their other clients, then start the {}s.",
                  store.GetDaemonName())};
  if (store.access.at) {
    steps.insert(steps.begin(),
                 "The whole tree is as it was then, other tenants' nodes too. To bring back only "
                 "this store, `statefsck copy` it to zk:// instead.");
  } else if (!store.ensemble || !store.ensemble->servers.front().directory.snapshots.files) {
    steps.insert(steps.begin(),
                 "The new tree holds only what the source held, with the ACLs that it recorded. "
                 "Make sure that no other tenant loses by it.");
  } else if (store.ensemble->DescribeMissingMembers()) {
    steps.insert(steps.begin(),
                 "Make sure that this member was the most advanced: `statefsck check` on all their "
                 "directories together shows it.");
  }
  return steps;
}

}  // namespace

Verdict PlanAndExecute(const PlanArguments& options, const CommandContext& context,
                       const PlanRequest& request) {
  Store opened = context.OpenSelectedStore();
  const auto compute_verdict = [&](const Store& written) {
    return CreateDriver(context, written)->CheckState().findings.GetVerdict();
  };
  const std::string dry_run =
      context.FormatCommandLine(request.verb, opened) + request.command_options;
  const std::string line = dry_run + FormatWritingOptions(opened, options);
  std::vector<std::string> arguments = {std::string(request.verb), options.max_loss, options.now};
  arguments.append_range(request.arguments);
  Command command = MakeCommand(
      arguments, line + (options.max_loss == "history" ? "" : " --max-loss " + options.max_loss));
  if (request.standard_input) command.set_standard_input(*request.standard_input);
  std::optional<PlanExecutor> executor;
  bool resumed = false;
  if (options.apply) {
    const LivenessEndpoints endpoints = context.GetLivenessEndpoints(opened);
    executor.emplace(opened, GetJournalDirectory(opened, options), endpoints,
                     CreateWriteGuard(opened, endpoints), MakeConfirmation(opened, options),
                     context.FormatAccessOptions(opened));
    resumed = executor->FinishInterruptedRun(
        command, [&] { return PlannedChanges(opened, options, context, request).plan; });
    if (resumed) opened = context.OpenSelectedStore();
  }

  PlannedChanges planned(std::move(opened), options, context, request);
  const Store& store = planned.store;
  const Plan& plan = planned.plan;
  StoreReport& report = planned.report;
  PlanReport& plan_report = *report.plan;
  const bool has_unfinished_run =
      !options.apply && ReportUnfinishedRun(store, options.journal, context, report.findings);
  const auto execute = [&] {
    if (!options.plan_out.empty()) {
      RequireOutside(store, options.plan_out, "--plan-out");
      SavePlan(plan, options.plan_out);
    }
    if (options.apply || !options.output.empty() || !options.script.empty()) {
      RequireKnownContent(store, report.findings);
      RequireValidStorage(plan, *store.source);
      RequireWithinMaxLoss(plan, options, line, false);
    }
    if (!options.output.empty()) {
      plan_report.output =
          WriteNewStore(store, plan, planned.plan_builder.GetResult(), options.output,
                        ComputeCopyAccess(store, store.source->GetBackend(), options.output));
      const std::vector<Store> written =
          FindStores({&plan_report.output, 1}, {.expected_kind = &store.GetKind()});
      const auto counterpart = std::ranges::find_if(written, [&](const Store& candidate) {
        return candidate.address.root() == store.address.root() &&
               candidate.GetDaemonName() == store.GetDaemonName();
      });
      plan_report.applied_verdict =
          compute_verdict(counterpart != written.end() ? *counterpart : written.front());
      plan_report.instructions = ListInstallSteps(store, plan_report.output);
    } else if (options.apply && (resumed || !plan.steps().empty())) {
      if (!plan.steps().empty()) executor->Apply(plan, command);
      plan_report.applied_verdict = compute_verdict(executor->ReopenStore());
      plan_report.journal = executor->GetJournalDirectory().GetPath();
      plan_report.undo_command = executor->GetUndoCommand();
      if (!executor->GetQuarantine().empty())
        plan_report.instructions = {FormatPurgeAdvice(executor->GetQuarantine())};
    } else if (!options.script.empty() && !plan.steps().empty()) {
      plan_report.instructions = {FormatPurgeAdvice(WriteHdfsScript(store, plan, options.script))};
      report.suggestions = {
          {fmt::format("Nothing has been changed. Review the script, stop every {}, then run it; "
                       "undo.sh is beside it:",
                       store.GetDaemonName()),
           QuoteShellArgument(JoinPath(options.script, "repair.sh"))}};
    } else if (!plan.steps().empty() && !has_unfinished_run) {
      report.suggestions = SuggestNextCommands(store, plan, options, context, dry_run);
    }
  };
  const std::unique_ptr<VerdictReporter> reporter = MakeVerdictReporter(options);
  reporter->PrintPlanPreview(report);
  try {
    executor ? executor->RunWithoutLateRefusal(execute) : execute();
  } catch (...) {
    reporter->PrintPlanResult(report);
    throw;
  }
  reporter->PrintPlanResult(report);
  return plan_report.applied_verdict.value_or(report.findings.GetVerdict());
}

}  // namespace statefsck
