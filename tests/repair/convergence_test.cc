#include <gmock/gmock.h>

#include "tests/support/random_corruption.h"

namespace statefsck::test {
namespace {

class ConvergenceTest : public testing::TestWithParam<int> {};

TEST_P(ConvergenceTest, MatchesPredictedFindingsAndNeedsNoFurtherSteps) {
  std::mt19937 random(GetParam());
  StoreConfiguration store_configuration = AnyOf(ListStoreConfigurations(), random);
  store_configuration.live = false;
  const TemporaryStore store(store_configuration.fixture);
  if (store_configuration.without_sidecars) store.DropSidecars();
  SCOPED_TRACE(InjectRandomCorruptions(store_configuration, store, random).description);
  const DirectorySnapshot damaged = store.TakeSnapshot();
  const Json plan = store.RunJsonReport(
      "repair", store.GetApplyOptions() + ArgumentList{"--max-loss", "live"})["plan"];
  const Json after = store.RunJsonReport("repair");
  EXPECT_THAT(after["plan"]["steps"], testing::IsEmpty());
  // ZooKeeper notices depend on the rewritten files' layout, which the plan cannot predict.
  ArgumentList findings = ListFindings(after);
  ArgumentList predicted_findings = ListFindings({{"findings", plan["findings_after"]}});
  for (ArgumentList* list : {&findings, &predicted_findings})
    std::erase_if(
        *list, [](const std::string& finding) { return finding.starts_with("notice zookeeper-"); });
  EXPECT_EQ(findings, predicted_findings);
  store.Undo();
  EXPECT_EQ(store.TakeSnapshot(), damaged);
}

INSTANTIATE_TEST_SUITE_P(, ConvergenceTest, testing::Range(100'000, 100'060));

}  // namespace
}  // namespace statefsck::test
