#include "scanners/core/error.h"
#include "src/commands/commands.h"
#include "src/registry/registry.h"
#include "src/reports/markdown.h"
#include "src/reports/report.h"

namespace statefsck {

int RunExplain(const ExplainArguments& options) {
  std::vector<FindingCategory> categories(std::from_range, GetFindingCategories());
  if (!options.finding_id.empty()) {
    categories = {{"", FindFindingType(options.finding_id)}};
    if (categories.front().types.empty()) {
      throw Error("no finding has the id {}; `statefsck explain` lists them all",
                  options.finding_id);
    }
  }
  if (options.format == "markdown") {
    PrintReferencePage(categories);
  } else {
    MakeReporter(options)->PrintFindingTypes(categories);
  }
  return 0;
}

}  // namespace statefsck
