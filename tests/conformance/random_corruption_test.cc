// One to five random defects per store, checked against the real daemons. The seed determines the
// store: $STATEFSCK_CAMPAIGN is the number of seeds, and $STATEFSCK_SEED the first.
#include "tests/support/random_corruption.h"

#include <gmock/gmock.h>

#include "tests/support/oracle.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

void ExpectUnaffected(const Json& before, const Json& after, const std::set<std::string>& apps,
                      const std::set<yarn::Kind>& kinds) {
  using enum yarn::Kind;
  for (const auto& [id, app] : before["apps"].items()) {
    if (!apps.contains(id)) {
      EXPECT_EQ(after["apps"].value(id, Json()), app) << id;
    }
  }
  if (!kinds.contains(kKey) && !kinds.contains(kToken)) {
    EXPECT_EQ(after["tokens"], before["tokens"]);
  }
  if (!kinds.contains(kAmKeys)) {
    EXPECT_EQ(after["am_key"], before["am_key"]);
  }
  if (!kinds.contains(kEpoch)) {
    EXPECT_GE(after["epoch"], before["epoch"]);
  }
}

// Each app that the daemon would have recovered as running, and does not after `plan`, must have a
// `live` step: one of its own, or one for records that the plan cannot name.
void ExpectLiveStepForEachLostApp(const Json& original, const Json& repaired, const Json& plan,
                                  const std::set<std::string>& undetectable_apps) {
  for (const auto& [id, app] : original["apps"].items()) {
    const Json recovered = repaired["apps"].value(id, Json::object());
    if (app["state"] != "ACCEPTED" || recovered.value("state", "") == "ACCEPTED") continue;
    // A split tree divides the id's last digits between two levels.
    const auto is_about_app = [&](const Json& step) {
      std::string path = step["path"];
      std::erase(path, '/');
      return path.contains(id);
    };
    if (undetectable_apps.contains(id) && std::ranges::none_of(plan["steps"], is_about_app))
      continue;
    const auto is_live_step = [&](const Json& step) {
      return step["loss"] == "live" && (step["action"] == "mend" || is_about_app(step));
    };
    EXPECT_TRUE(std::ranges::any_of(plan["steps"], is_live_step))
        << id << " is now " << recovered << " after " << plan["steps"].dump(1);
  }
}

void TestRandomYarnCorruption(std::mt19937& random) {
  const StoreConfiguration store_configuration = AnyOf(ListStoreConfigurations(), random);
  TemporaryStore store(store_configuration.fixture);
  if (store_configuration.without_sidecars) store.DropSidecars();
  if (store_configuration.live) store.CopyToServer(store, GetSharedZooKeeper().GetHosts());
  const InjectedCorruptions injected = InjectRandomCorruptions(store_configuration, store, random);
  const DirectorySnapshot damaged = store.TakeSnapshot();
  SCOPED_TRACE(store_configuration.name + "\n" + injected.description);

  WriteSiteXml(
      store.GetTemporaryDirectory() / "conf/yarn-site.xml",
      {{"yarn.resourcemanager.webapp.address", fmt::format("127.0.0.1:{}", FindFreePort())}});
  WriteSiteXml(store.GetTemporaryDirectory() / "conf/capacity-scheduler.xml",
               {{"yarn.scheduler.capacity.root.queues", "default"}});
  const ArgumentList release_options = {"--hadoop", GetHadoopRelease(store), "--conf",
                                        store.GetTemporaryDirectory() / "conf"};
  const Json report = store.RunJsonReport("repair", release_options);
  const ArgumentList findings = ListFindings(report);
  SCOPED_TRACE(testing::PrintToString(findings));
  const auto has_finding = [&](const char* finding) {
    return std::ranges::count(findings, finding) > 0;
  };
  const Json& undamaged = GetOriginalVerdict(store_configuration.fixture);
  const Json before = EvaluateCopyWithOracle(store);
  // The RM does not verify a table's block checksums, so it may start despite a corrupt table.
  const bool daemon_may_start =
      has_finding("blocker leveldb-table-damaged") && before["active"] == true;
  testing::Test::RecordProperty("verdict",
                                daemon_may_start ? "lucky" : report["verdict"].get<std::string>());
  if (!daemon_may_start) {
    ASSERT_EQ(report["verdict"] != "blocked", before["active"]) << before.value("error", "");
  }
  if (report["verdict"] == "healthy" && !has_finding("notice zookeeper-log-torn")) {
    ExpectUnaffected(undamaged, before, injected.undetectable_apps, injected.undetectable_kinds);
  }
  if (report["verdict"] == "healthy" || has_finding("blocker version-mismatch")) {
    EXPECT_THAT(report["plan"]["steps"], testing::IsEmpty());
    return;
  }

  store.ApplyRepair(release_options + ArgumentList{"--max-loss", "live"});
  EXPECT_THAT(store.Plan(release_options)["steps"], testing::IsEmpty());
  const Json after = EvaluateCopyWithOracle(store);
  ASSERT_EQ(after["active"], true) << after["error"];
  if (!has_finding("notice zookeeper-log-torn"))
    ExpectLiveStepForEachLostApp(undamaged, after, report["plan"], injected.undetectable_apps);
  const auto loses_writes = [](const Json& step) {
    return step["action"] == "mend" && step["loss"] == "live";
  };
  if (std::ranges::none_of(report["plan"]["steps"], loses_writes) &&
      !has_finding("notice zookeeper-log-torn")) {
    ExpectUnaffected(undamaged, after, injected.apps, injected.kinds);
    for (const auto& [id, app] : after["apps"].items()) {
      const bool had_ended =
          undamaged["apps"].value(id, Json::object()).value("state", "") != "ACCEPTED";
      EXPECT_FALSE(had_ended && app["state"] == "ACCEPTED") << id << " runs again";
    }
  }
  if (!injected.undetectable_kinds.contains(yarn::Kind::kEpoch)) {
    EXPECT_GE(after["epoch"], undamaged["epoch"]);
  }
  ASSERT_EQ(store.Undo().exit_code, 0);
  EXPECT_EQ(store.TakeSnapshot(), damaged);
}

void TestRandomSparkCorruption(std::mt19937& random) {
  const SparkStore store(AnyOf(ArgumentList{"spark-3.5-filesystem", "spark-3.5-zookeeper",
                                            "spark-4.3-filesystem", "spark-4.3-zookeeper"},
                               random));
  std::vector<Json> records = store.GetManifest()["records"];
  std::ranges::shuffle(records, random);
  const size_t corrupted_count = 1 + random() % records.size();
  std::string description;
  std::set<std::string> intact_ids;
  for (size_t i = 0; i < records.size(); ++i) {
    const std::string id = records[i]["id"];
    SparkCorruptionKind corruption = AnyOf(ListSparkCorruptionKinds(), random);
    // "OtherKind" copies another record, which must still be intact.
    while (i > 0 && corruption.name == "OtherKind")
      corruption = AnyOf(ListSparkCorruptionKinds(), random);
    if (i >= corrupted_count || !corruption.destroys_record) intact_ids.insert(id);
    if (i >= corrupted_count) continue;
    corruption.inject(store,
                      store.GetRecordPathByName(records[i]["kind"].get<std::string>() + "_" + id));
    description += corruption.name + " " + id + "\n";
  }
  const DirectorySnapshot damaged = store.TakeSnapshot();
  SCOPED_TRACE(store.GetFixture() + "\n" + description);
  const ArgumentList release_options = {"--spark", store.GetManifest()["spark"]};
  const Json report = store.RunCheck(release_options);
  SCOPED_TRACE(testing::PrintToString(ListFindings(report)));
  const Json before = EvaluateMaster(store);
  testing::Test::RecordProperty("verdict", report["verdict"].get<std::string>());
  ASSERT_EQ(report["verdict"] != "blocked", before["alive"]) << before;
  if (report["verdict"] == "healthy") {
    EXPECT_EQ(GetRecoveredIds(before).size(), records.size());
    return;
  }
  const Json steps = store.Plan(release_options)["steps"];
  store.ApplyRepair(release_options + ArgumentList{"--max-loss", "live"});
  // A directory without records is treated as a store only if its own path is passed.
  const ArgumentList repair_command =
      ArgumentList{
          "repair",
          store.GetBackend() == Backend::kFileSystem ? store.GetFilePath("") : store.GetLocation(),
          "--format", "json"} +
      release_options;
  EXPECT_THAT(RunStatefsck(repair_command).ParseJson()["stores"][0]["plan"]["steps"],
              testing::IsEmpty());
  const Json after = EvaluateMaster(store);
  ASSERT_EQ(after["alive"], true) << after;
  EXPECT_THAT(GetRecoveredIds(after), testing::IsSupersetOf(intact_ids));
  for (const Json& record : records) {
    const std::string id = record["id"];
    const auto is_live_step = [&](const Json& step) {
      return step["loss"] == "live" && step["path"].get<std::string>().contains(id);
    };
    EXPECT_TRUE(GetRecoveredIds(after).contains(id) || std::ranges::any_of(steps, is_live_step))
        << id;
  }
  ASSERT_EQ(store.Undo().exit_code, 0);
  EXPECT_EQ(store.TakeSnapshot(), damaged);
}

class RandomCorruptionTest : public testing::TestWithParam<int> {};

TEST_P(RandomCorruptionTest, MatchesDaemonVerdictAndRepairs) {
  std::mt19937 random(GetParam());
  (random() % 10 == 0 ? TestRandomSparkCorruption : TestRandomYarnCorruption)(random);
}

const int kFirstSeed = GetEnvironmentNumber("STATEFSCK_SEED", 0);
INSTANTIATE_TEST_SUITE_P(
    , RandomCorruptionTest,
    testing::Range(kFirstSeed, kFirstSeed + GetEnvironmentNumber("STATEFSCK_CAMPAIGN",
                                                                 IsFullRun() ? 10'000 : 200)),
    testing::PrintToStringParamName());

}  // namespace
}  // namespace statefsck::test
