#include <boost/filesystem/operations.hpp>
#include <set>

#include "formats/text.h"
#include "src/commands/commands.h"
#include "src/commands/plan_workflow.h"
#include "src/context/context.h"

namespace statefsck {
namespace {

std::vector<Store> OpenBackups(const Store& store, const RepairArguments& options,
                               const CommandContext& context) {
  std::vector<Store> backups;
  for (const std::string& location : options.backups) {
    ConnectionOptions access = context.GetConnectionOptions();
    access.zookeeper_log_directories.clear();
    std::vector<Store> stores = FindStores(std::array{context.ResolveLocation(location)}, access);
    std::erase_if(
        stores, [&](const Store& found) { return found.GetDaemonName() != store.GetDaemonName(); });
    if (stores.empty())
      throw Error("--from-backup: {} holds no store of a {}", location, store.GetDaemonName());
    // Nightly backups sort by date, so the last is the newest.
    backups.insert(backups.end(), stores.rbegin(), stores.rend());
  }
  return backups;
}

std::string FormatRepairOptions(const RepairArguments& options) {
  std::string formatted;
  for (const std::string& backup : options.backups)
    formatted += " --from-backup " + QuoteShellArgument(backup);
  for (const std::string& id : options.kill) formatted += " --kill " + QuoteShellArgument(id);
  for (const std::string& pair : options.app_queues)
    formatted += " --app-queue " + QuoteShellArgument(pair);
  return options.no_rebuild ? formatted + " --no-rebuild" : formatted;
}

// Independent of the order of options, except that of the backups, and of the working directory.
std::vector<std::string> ListPlanArguments(const RepairArguments& options) {
  std::vector<std::string> arguments = {
      options.hadoop, options.spark, std::to_string(options.max_buffer),
      options.no_rebuild ? "--no-rebuild" : "", options.assume_lost ? "--assume-lost" : ""};
  for (const auto& paths : {{options.conf}, options.backups, options.evidence}) {
    for (const std::string& path : paths) {
      arguments.push_back(
          path.empty() || path.contains("://")
              ? path
              : boost::filesystem::weakly_canonical(boost::filesystem::absolute(path))
                    .remove_trailing_separator()
                    .string());
    }
    arguments.emplace_back();
  }
  for (const auto& values : {options.kill, options.app_queues})
    arguments.append_range(std::set(std::from_range, values));
  return arguments;
}

}  // namespace

int RunRepair(const RepairArguments& options) {
  const CommandContext context(options);
  const auto planner = [&](const Store& store, Driver& driver, PlanBuilder& plan_builder,
                           PlanReport& report) {
    report.left = driver.PlanRepair(plan_builder, options, OpenBackups(store, options, context));
  };
  return static_cast<int>(PlanAndExecute(
      options, context,
      {"repair", FormatRepairOptions(options), ListPlanArguments(options), planner}));
}

}  // namespace statefsck
