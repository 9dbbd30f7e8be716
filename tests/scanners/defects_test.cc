#include "tests/support/defects.h"

#include <gmock/gmock.h>

namespace statefsck::test {
namespace {

class DefectTest : public testing::TestWithParam<Defect> {};

TEST_P(DefectTest, DetectsRepairsAndUndoes) {
  const Defect& defect = GetParam();
  const TemporaryStore store(defect.fixture);
  const ArgumentList options = defect.InjectInto(store);
  const DirectorySnapshot damaged = store.TakeSnapshot();

  const Json report = store.RunJsonReport("repair", options);
  ASSERT_THAT(ListFindings(report), testing::Contains(defect.finding)) << report.dump(1);
  const std::map<char, std::string> verdicts = {
      {'n', "healthy"}, {'l', "degraded"}, {'b', "blocked"}};
  EXPECT_EQ(report["verdict"], verdicts.at(defect.finding[0])) << report.dump(1);
  EXPECT_EQ(store.TakeSnapshot(), damaged);
  if (defect.loss.empty()) {
    EXPECT_THAT(report["plan"]["steps"], testing::IsEmpty());
    return;
  }

  ASSERT_EQ(report["plan"]["loss"], defect.loss) << report.dump(1);
  store.ApplyRepair(options + ArgumentList{"--max-loss", defect.loss});
  EXPECT_THAT(store.Plan(options)["steps"], testing::IsEmpty());
  ASSERT_EQ(store.Undo().exit_code, 0);
  EXPECT_EQ(store.TakeSnapshot(), damaged);
}

INSTANTIATE_TEST_SUITE_P(, DefectTest, testing::ValuesIn(ListAllDefects()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace statefsck::test
