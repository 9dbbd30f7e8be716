#include "src/drivers/driver.h"

#include "src/reports/html/charts.h"

namespace statefsck {

StoreReport BuildStoreReport(Driver& driver, const ReportArguments& options) {
  StoreReport report = driver.CheckState();
  if (options.format == "html") report.charts = RenderCharts(driver.List(), report.findings);
  return report;
}

void RequireComplete(const std::optional<std::string>& first_unreadable_path) {
  if (first_unreadable_path)
    throw Error("the result is incomplete: {} could not be read",
                first_unreadable_path->empty() ? "the store" : *first_unreadable_path);
}

const Source& RequireHistory(const Store& store, std::string_view option) {
  if (!store.source->HasHistory()) {
    throw Error(
        "{} needs a ZooKeeper data directory or a LevelDB store; {} keeps no earlier versions",
        option, store.location);
  }
  return *store.source;
}

}  // namespace statefsck
