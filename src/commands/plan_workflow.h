#pragma once

#include <functional>

#include "src/commands/commands.h"
#include "src/registry/registry.h"

namespace statefsck {

// A command that makes a plan.
struct PlanRequest {
  std::string_view verb;
  std::string command_options;         // Command-specific options, for suggested commands.
  std::vector<std::string> arguments;  // Every other value that decides the plan.
  // Adds steps, and reports the findings that would remain.
  std::function<void(const Store&, Driver&, PlanBuilder&, PlanReport&)> plan;
  bool reads_most_entries = false;            // Most entries are read individually.
  std::optional<std::string> standard_input;  // Set if the command has read it.
};

// Prints the plan, then saves it, applies it or writes its result elsewhere, according to
// `options`. Returns the resulting verdict of the store, or that of the new store.
Verdict PlanAndExecute(const PlanArguments& options, const CommandContext& context,
                       const PlanRequest& request);

}  // namespace statefsck
