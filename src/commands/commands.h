#pragma once

#include "src/context/arguments.h"
#include "src/reports/report_arguments.h"

// Each command prints its result and returns the exit code, or throws an Error.
namespace statefsck {

inline constexpr int kExitCannotRun = 3;
inline constexpr int kExitRefused = 4;

// Arguments of a command that writes to a store in place.
struct WriteArguments : StoreArguments, ReportArguments {
  bool yes = false;
  std::string journal;
  std::string max_loss = "history";
};

// Arguments of a command that builds a plan.
struct PlanArguments : WriteArguments {
  bool apply = false;
  std::string output;
  std::string script;
  std::string plan_out;
};

struct CheckArguments : StoreArguments, ReportArguments {
  std::string fail_on = "loss";
  std::vector<std::string> ignore;
};
int RunCheck(const CheckArguments& options);

struct RepairArguments : PlanArguments, AppRepairArguments {
  std::vector<std::string> backups;
};
int RunRepair(const RepairArguments& options);

struct PruneArguments : PlanArguments, SelectorArguments {};
int RunPrune(const PruneArguments& options);

struct ApplyArguments : WriteArguments {
  std::string plan_file;
};
int RunApply(const ApplyArguments& options);

struct UndoArguments : WriteArguments {
  std::string journal_or_store;
};
int RunUndo(const UndoArguments& options);

struct ListArguments : StoreArguments, ReportArguments, SelectorArguments {
  bool raw = false;
  std::vector<std::string> kinds;
  std::string sort;
  bool reverse = false;
};
int RunList(const ListArguments& options);
int RunListRaw(const ListArguments& options);

struct ShowArguments : StoreArguments, ReportArguments {
  std::string record_id;
  bool history = false;
  bool show_secrets = false;
};
int RunShow(const ShowArguments& options);

struct StatsArguments : StoreArguments, ReportArguments {
  size_t top = 10;
};
int RunStats(const StatsArguments& options);

struct TimelineArguments : StoreArguments, ReportArguments {
  std::string since, until;
};
int RunTimeline(const TimelineArguments& options);

struct DiffArguments : StoreArguments, ReportArguments {
  bool exit_code = false;
  bool show_secrets = false;
};
int RunDiff(const DiffArguments& options);

struct CopyArguments : StoreArguments, ReportArguments {
  std::string destination;
  std::string backend;
  std::vector<std::string> zookeeper_acl;
};
int RunCopy(const CopyArguments& options);

struct ExplainArguments : ReportArguments {
  std::string finding_id;
};
int RunExplain(const ExplainArguments& options);

}  // namespace statefsck
