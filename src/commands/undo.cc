#include "scanners/core/error.h"
#include "src/commands/commands.h"
#include "src/commands/confirmation.h"
#include "src/context/context.h"
#include "src/registry/registry.h"
#include "src/reports/report.h"

namespace statefsck {
namespace {

// Returns the argument if it is a journal directory. If it is a store, returns the journal
// directory of its unfinished run, or else its default one.
JournalDirectory FindJournals(const UndoArguments& options, const CommandContext& context) {
  JournalDirectory argument_directory(options.journal_or_store);
  if (argument_directory.HasRuns()) return argument_directory;
  std::vector<JournalDirectory> found;
  try {
    for (const Store& store : context.OpenSelectedStores(
             {context.ResolveLocation(options.journal_or_store)}, context.GetConnectionOptions())) {
      if (auto unfinished = FindUnfinishedRun(store.address, "")) {
        found.push_back(std::move(unfinished->journal_directory));
      } else if (auto directory = JournalDirectory::FindDefault(store.address);
                 directory && directory->HasRuns()) {
        found.push_back(std::move(*directory));
      }
    }
  } catch (const Error& error) {
    throw Error("no journal in {} ({})", options.journal_or_store, error.what());
  }
  if (found.empty())
    throw Error("{} has no default journal; name the one that was used", options.journal_or_store);
  if (found.size() > 1)
    throw Error("{} holds several stores; choose with --store", options.journal_or_store);
  return found.front();
}

}  // namespace

int RunUndo(const UndoArguments& options) {
  const CommandContext context(options);
  const JournalDirectory journals = FindJournals(options, context);
  std::optional<JournalFile> run = journals.FindLatestRun();
  WriteReport report{.location = journals.GetPath(), .what = "already undone"};
  if (run) {
    const Store store = OpenStore(run->journal.store(), context.GetConnectionOptions());
    LivenessEndpoints endpoints = run->journal.liveness_endpoints();
    endpoints.MergeFrom(context.GetLivenessEndpoints(store));
    report = {.location = store.location, .what = "undone", .changes = run->journal.changes_size()};
    report.epoch_kept =
        PlanExecutor(store, journals, endpoints, CreateWriteGuard(store, endpoints),
                     MakeConfirmation(store, options), context.FormatAccessOptions(store))
            .Undo(*run);
  }
  MakeReporter(options)->PrintWriteReport(report);
  return 0;
}

}  // namespace statefsck
