#include "tests/support/defects.h"

#include <gmock/gmock.h>

#include "tests/support/oracle.h"

namespace statefsck::test {
namespace {

class DefectConformanceTest : public testing::TestWithParam<Defect> {};

TEST_P(DefectConformanceTest, StopsResourceManagerOnlyIfBlocker) {
  const Defect& defect = GetParam();
  const TemporaryStore store(defect.fixture);
  const Json undamaged = EvaluateWithOracle(store);
  const ArgumentList options = defect.InjectInto(store);
  const Json verdict = EvaluateWithOracle(store, defect.settings);
  if (!defect.daemon_may_start) {
    EXPECT_EQ(verdict["active"], !defect.finding.starts_with("blocker"))
        << verdict.value("error", "");
  }
  if (defect.loss.empty()) return;

  store.ApplyRepair(options + ArgumentList{"--max-loss", defect.loss});
  const Json repaired = EvaluateWithOracle(store, defect.settings);
  ASSERT_EQ(repaired["active"], true) << repaired["error"];
  // record-vanished is the only defect that a repair with loss "none" does not reverse.
  if (defect.loss != "none" || defect.finding.ends_with("record-vanished")) return;
  for (const char* field : {"apps", "tokens", "keys", "am_key", "proxy_ca", "reservations"}) {
    EXPECT_EQ(repaired[field], undamaged[field]) << field;
  }
  EXPECT_GE(repaired["epoch"], undamaged["epoch"]);
}

INSTANTIATE_TEST_SUITE_P(, DefectConformanceTest, testing::ValuesIn(ListAllDefects()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace statefsck::test
