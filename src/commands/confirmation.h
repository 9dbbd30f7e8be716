#pragma once

#include <string>

#include "repair/execution/plan_executor.h"
#include "src/commands/commands.h"
#include "src/context/context.h"

// The confirmations and limits that are checked before any write.
namespace statefsck {

// Names the daemons that must be stopped before a write to `store`.
std::string DescribeDaemons(const Store& store);

// Returns a callback that requires --yes, or a confirmation on a terminal.
ConfirmationCallback MakeConfirmation(const Store& store, const WriteArguments& options);

// Refuses a plan that loses more than --max-loss allows. `command` is the one that was refused,
// without its --max-loss. Unless `is_saved`, the message first suggests the options that avoid a
// loss.
void RequireWithinMaxLoss(const Plan& plan, const WriteArguments& options,
                          const std::string& command, bool is_saved);

// The options of `repair` that would avoid `live` steps of `plan`, each with a leading space.
std::string FormatAlternatives(const Plan& plan);

// The --max-loss option of a command that applies `plan`, with a leading space; or nothing.
std::string FormatMaxLoss(const Plan& plan, const WriteArguments& options);

// --journal and --yes as they were given, each with a leading space.
std::string FormatWriteOptions(const WriteArguments& options);

JournalDirectory GetJournalDirectory(const Store& store, const WriteArguments& options);

// `arguments` is every value that decides what the command `line` changes.
Command MakeCommand(const std::vector<std::string>& arguments, const std::string& line);

// Adds a finding if `store` has an unfinished run, and returns whether it has.
bool ReportUnfinishedRun(const Store& store, const std::string& journal_directory,
                         const CommandContext& context, Findings& findings);

}  // namespace statefsck
