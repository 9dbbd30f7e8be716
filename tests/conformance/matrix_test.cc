// Every record kind with every corruption kind on every backend, checked against a real RM.
#include <gmock/gmock.h>

#include <random>

#include "tests/support/corruption_kinds.h"
#include "tests/support/oracle.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

using yarn::Kind;

struct MatrixCase {
  StoreConfiguration store_configuration;
  TargetRecord target_record;
  CorruptionKind corruption;
  std::string GetName() const {
    return store_configuration.name + "_" + target_record.name + "_" +
           kCorruptionKindNames.at(static_cast<size_t>(corruption));
  }
};

void PrintTo(const MatrixCase& test_case, std::ostream* out) { *out << test_case.GetName(); }

std::vector<MatrixCase> ListAllCases() {
  std::vector<MatrixCase> cases;
  for (const StoreConfiguration& store_configuration : ListStoreConfigurations()) {
    for (const TargetRecord& target_record : ListTargetRecords()) {
      if (!store_configuration.Has(target_record)) continue;
      for (const CorruptionKind corruption : store_configuration.ListCorruptionKinds())
        cases.push_back({store_configuration, target_record, corruption});
    }
  }
  return cases;
}

void InjectCaseCorruption(const MatrixCase& test_case, const TemporaryStore& store) {
  const std::string name =
      test_case.GetName() + (getenv("STATEFSCK_SEED") != nullptr ? getenv("STATEFSCK_SEED") : "");
  std::seed_seq seed(name.begin(), name.end());
  std::mt19937 random(seed);
  InjectCorruption(test_case.corruption, test_case.target_record.GetPathInStore(store), store,
                   random);
}

void ExpectOtherRecordsRecovered(const MatrixCase& test_case, const std::string& target_id,
                                 bool is_detectable, const Json& after) {
  const Json& before = GetOriginalVerdict(test_case.store_configuration.fixture);
  const auto has_ended = [](const Json& app) { return app["state"] != "ACCEPTED"; };
  for (const auto& [id, app] : before["apps"].items()) {
    if (id != target_id) {
      EXPECT_EQ(after["apps"].value(id, Json()), app) << id;
    } else if (after["apps"].contains(id)) {
      EXPECT_TRUE(has_ended(after["apps"][id]) || !has_ended(app)) << after["apps"][id];
    } else {
      EXPECT_FALSE(is_detectable) << id << " is no longer listed";
    }
  }
  EXPECT_EQ(
      after["apps"].size(),
      before["apps"].size() - (target_id.empty() || after["apps"].contains(target_id) ? 0 : 1));
  EXPECT_GE(after["epoch"], before["epoch"]);
  if (test_case.target_record.kind != Kind::kKey && test_case.target_record.kind != Kind::kToken) {
    EXPECT_EQ(after["tokens"], before["tokens"]);
  }
  if (test_case.target_record.kind != Kind::kAmKeys) {
    EXPECT_EQ(after["am_key"], before["am_key"]);
  }
}

class CorruptionMatrixTest : public testing::TestWithParam<MatrixCase> {};

TEST_P(CorruptionMatrixTest, ChecksRepairsAndUndoes) {
  const MatrixCase& test_case = GetParam();
  TemporaryStore store(test_case.store_configuration.fixture);
  if (test_case.store_configuration.without_sidecars) store.DropSidecars();
  if (test_case.store_configuration.live)
    store.CopyToServer(store, GetSharedZooKeeper().GetHosts());
  InjectCaseCorruption(test_case, store);
  if (test_case.store_configuration.without_history) store.DiscardHistory();
  const DirectorySnapshot damaged = store.TakeSnapshot();
  // The store does not distinguish 3.3 from later releases, which load tokens differently.
  const ArgumentList options = test_case.target_record.kind == Kind::kToken
                                   ? ArgumentList{"--hadoop", GetHadoopRelease(store)}
                                   : ArgumentList();

  const Json report = store.RunJsonReport("repair", options);
  SCOPED_TRACE(report.dump(1));
  Json verdict = EvaluateCopyWithOracle(store);
  ASSERT_EQ(report["verdict"] != "blocked", verdict["active"]) << verdict.value("error", "");
  if (std::ranges::count(ListFindings(report), "blocker version-mismatch") > 0) {
    EXPECT_THAT(report["plan"]["steps"], testing::IsEmpty());
    return;
  }
  if (report["verdict"] == "healthy") {
    EXPECT_THAT(report["plan"]["steps"], testing::IsEmpty());
  } else {
    store.ApplyRepair(options + ArgumentList{"--max-loss", "live"});
    EXPECT_THAT(store.Plan(options)["steps"], testing::IsEmpty());
    verdict = EvaluateCopyWithOracle(store);
    ASSERT_EQ(verdict["active"], true) << verdict["error"];
    ASSERT_EQ(store.Undo().exit_code, 0);
  }
  EXPECT_EQ(store.TakeSnapshot(), damaged);

  // Without a directory or attempt records, a deleted app is undetectable.
  const bool is_undetectable =
      test_case.corruption == CorruptionKind::kMissing &&
      test_case.target_record.kind == Kind::kApp &&
      (store.GetBackend() == Backend::kZooKeeper ||
       (store.GetBackend() == Backend::kLevelDb && test_case.target_record.scenario == "rejected"));
  ExpectOtherRecordsRecovered(test_case,
                              test_case.target_record.scenario.empty()
                                  ? ""
                                  : store.GetAppId(test_case.target_record.scenario),
                              !is_undetectable, verdict);
}

INSTANTIATE_TEST_SUITE_P(, CorruptionMatrixTest, testing::ValuesIn(ListAllCases()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace statefsck::test
