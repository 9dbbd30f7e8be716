#pragma once

#include "repair/core/plan_builder.h"
#include "repair/core/prune_options.h"
#include "scanners/queries/diff.h"
#include "scanners/sources/memory.h"
#include "src/context/context.h"
#include "src/reports/report.h"
#include "src/reports/table.h"

namespace statefsck {

// The daemon-specific operations on one store. Commands access daemons only through this interface.
class Driver {
 public:
  virtual ~Driver() = default;

  virtual StoreReport CheckState() = 0;

  // These require a prior CheckState(). A planner adds steps, and returns the findings that would
  // remain. `backups` are stores of the same daemon, in order of preference.
  virtual Findings PlanRepair(PlanBuilder& plan_builder, const AppRepairArguments& options,
                              std::vector<Store> backups) = 0;
  virtual Findings PlanPrune(PlanBuilder& plan_builder, const PruneOptions& prune_options,
                             PruneStatistics& prune_statistics) = 0;
  // Adds the store's entries to `copy`, converted to the layout of its backend.
  virtual void CopyTo(MemorySource& copy, bool is_local) const = 0;

  // The result is valid for the lifetime of the driver.
  virtual RecordTable List() = 0;
  virtual std::vector<RecordDetail> DecodeRecords(std::string_view record_id,
                                                  bool show_secrets) const = 0;

  // These do not read the store.
  virtual std::optional<RecordDetail> DecodeRecord(const Entry& entry, bool show_secrets) const = 0;
  virtual bool MatchesRecordId(std::string_view record_id, std::string_view path) const = 0;
  virtual bool IsAppId(std::string_view text) const = 0;
  virtual std::span<const std::string_view> GetKindNames() const = 0;
  virtual RecordDigestSet ComputeRecordDigests(const Source& source) const = 0;
  // The columns of `list` that only this kind has. Their values are in RecordRow::more.
  virtual std::span<const Column> GetExtraColumns() const { return {}; }
  // Whether records have a state and a queue to select by.
  virtual bool HasStatesAndQueues() const { return true; }
};

// Checks the store, and adds the charts if the report format is HTML.
StoreReport BuildStoreReport(Driver& driver, const ReportArguments& options);

// Throws if `first_unreadable_path` is set, since the query result is then incomplete.
void RequireComplete(const std::optional<std::string>& first_unreadable_path);

// Returns the source of `store`. Throws an Error that names `option` if it has no history.
const Source& RequireHistory(const Store& store, std::string_view option);

}  // namespace statefsck
