// Pruned, copied and restored stores, checked against a real ResourceManager.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"
#include "tests/support/hdfs_cluster.h"
#include "tests/support/large_store.h"
#include "tests/support/oracle.h"
#include "tests/support/released_samples.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

// By default the RM itself removes finished apps beyond the newest 1,000.
const HadoopSettings kRetainAllAppsSettings = {
    {"yarn.resourcemanager.max-completed-applications", "100000"},
    {"yarn.resourcemanager.state-store.max-completed-applications", "100000"}};

void ExpectRunningAndNewest(std::vector<GeneratedApp> generated_apps, size_t newest_count,
                            const Json& verdict) {
  ASSERT_EQ(verdict["active"], true) << verdict;
  std::ranges::sort(generated_apps, std::greater(),
                    [](const GeneratedApp& app) { return std::pair(app.finished, app.id); });
  std::map<std::string, bool> expected;
  for (size_t i = 0; i < generated_apps.size(); ++i) {
    if (i < newest_count || generated_apps[i].finished == 0)
      expected[generated_apps[i].id] = generated_apps[i].finished == 0;
  }
  std::map<std::string, bool> recovered;
  for (const auto& [id, app] : verdict["apps"].items()) recovered[id] = app["state"] == "ACCEPTED";
  EXPECT_GT(expected.size(), newest_count);
  EXPECT_EQ(recovered, expected);
}

void ExpectSameRecoveredState(const Json& copy, const Json& original) {
  ASSERT_EQ(copy["active"], true) << copy;
  for (const char* field :
       {"apps", "tokens", "keys", "am_key", "proxy_ca", "reservations", "epoch"})
    EXPECT_EQ(copy[field], original[field]) << field;
  EXPECT_GE(copy["sequence"], original["sequence"]);
}

class PruneConformanceTest : public testing::TestWithParam<std::pair<std::string, bool>> {};

TEST_P(PruneConformanceTest, RetainsRunningAndNewestOfTwentyThousandApps) {
  TemporaryStore store(GetParam().first);
  std::filesystem::remove_all(store.GetLocation());
  const std::vector<GeneratedApp> generated_apps =
      WriteLargeStore({.backend = store.GetBackend(), .apps = 20'000}, store.GetLocation());
  std::optional<ZooKeeperServer> server;
  if (GetParam().second) {
    server.emplace(ZooKeeperServer::StartOptions{.data_directories = {store.GetLocation()}});
    store.SetLocation(server->GetUrl() + "/rmstore");
  }
  const DirectorySnapshot before = store.TakeSnapshot();
  const Result result =
      store.Run("prune", store.GetApplyOptions() + ArgumentList{"--keep", "1000"});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_THAT(ListFindings(store.RunCheck()), testing::Each(testing::StartsWith("notice")));
  ExpectRunningAndNewest(generated_apps, 1000,
                         EvaluateCopyWithOracle(store, kRetainAllAppsSettings));
  ASSERT_EQ(store.Undo().exit_code, 0);
  EXPECT_TRUE(store.TakeSnapshot() == before);
}

INSTANTIATE_TEST_SUITE_P(, PruneConformanceTest,
                         testing::Values(std::pair(kFiles, false), std::pair(kLevelDb, false),
                                         std::pair(kZooKeeper, false),
                                         std::pair(kZooKeeper, true)));

TEST(PruneTokenConformanceTest, RetainsEveryValidToken) {
  const TemporaryStore store(kSplitZooKeeper);
  const Json before = EvaluateWithOracle(store);
  store.Change<yarn::pb::Token>(store.GetCanonicalPath(yarn::Kind::kToken, 1),
                                [](auto& token) { token.set_expires(1000); });
  ASSERT_EQ(store
                .Run("prune", store.GetApplyOptions() +
                                  ArgumentList{"--expired-tokens", "--trim-diagnostics", "10"})
                .exit_code,
            0);
  const Json after = EvaluateWithOracle(store);
  Json tokens = before["tokens"];
  tokens.erase("1");
  EXPECT_EQ(after["tokens"], tokens);
  EXPECT_EQ(after["apps"].size(), before["apps"].size());
  EXPECT_LE(after["apps"][store.GetAppId("failed")]["diagnostics"].get<std::string>().size(), 10);
}

TEST(CopyConformanceTest, PreservesRecoveredStateBetweenAllBackends) {
  int copy_count = 0;
  for (const std::string fixture :
       {"3.5-filesystem", "3.5-leveldb", "3.5-zookeeper-split", "3.5-zookeeper", "2.7-filesystem",
        "2.7-leveldb", "2.7-zookeeper"}) {
    TemporaryStore original("hadoop-" + fixture);
    if (fixture == "3.5-zookeeper")
      original.CopyToServer(original, GetSharedZooKeeper().GetHosts());
    for (const std::string backend : {"filesystem", "leveldb", "zookeeper", "live"}) {
      SCOPED_TRACE(fmt::format("{} to {}", fixture, backend));
      TemporaryStore copy(original.GetFixture());
      const std::string destination =
          backend == "live"
              ? fmt::format("{}/copies/{}", GetSharedZooKeeper().GetUrl(), ++copy_count)
              : copy.GetTemporaryDirectory() / "copy";
      const Result result = original.Run(
          "copy", {destination, "--backend", backend == "live" ? "zookeeper" : backend});
      copy.SetLocation(destination);
      ASSERT_EQ(result.exit_code, 0) << result.err;
      EXPECT_EQ(original.Run("diff", {copy.GetLocation()}).out, "No difference.\n");
      EXPECT_EQ(original.Run("copy", {copy.GetLocation()}).exit_code, 4);
      const std::string parent = "/" + std::string(GetParentPath(copy.Open().address.root()));
      ExpectSameRecoveredState(
          EvaluateWithOracle(copy, {{"yarn.resourcemanager.zk-state-store.parent-path", parent}}),
          GetOriginalVerdict(original.GetFixture()));
    }
  }
}

TEST(CopyConformanceTest, RoundTripsThroughHdfsAndPrunesOnHdfs) {
  HdfsCluster cluster;
  TemporaryStore store(kLevelDb);
  const Json before = EvaluateWithOracle(store);
  ASSERT_EQ(store.Run("copy", {cluster.GetUrl()}).exit_code, 0);
  EXPECT_EQ(store.Run("copy", {cluster.GetUrl()}).exit_code, 4);
  ASSERT_EQ(RunStatefsck({"copy", cluster.GetUrl(), store.GetTemporaryDirectory() / "back",
                          "--backend", "zookeeper"})
                .exit_code,
            0);
  EXPECT_EQ(store.Run("diff", {store.GetTemporaryDirectory() / "back"}).out, "No difference.\n");
  ExpectSameRecoveredState(cluster.SendCommand("evaluate", {{"path", "/rmstore"}}), before);

  const std::vector<GeneratedApp> generated_apps =
      WriteLargeStore({.apps = 200}, store.GetTemporaryDirectory() / "large");
  cluster.LoadStore(store.GetTemporaryDirectory() / "large");
  store.SetLocation(cluster.GetUrl());
  ASSERT_EQ(store.Run("prune", store.GetApplyOptions() + ArgumentList{"--keep", "10"}).exit_code,
            0);
  ExpectRunningAndNewest(generated_apps, 10,
                         cluster.SendCommand("evaluate", {{"path", "/rmstore"}}));
}

TEST(CopyConformanceTest, ConvertsSparkStoreBetweenRecoveryModes) {
  const SparkStore files("spark-4.3-zstd");
  SparkStore live("spark-4.3-zookeeper");
  live.SetLocation(GetSharedZooKeeper().GetUrl() + "/copied-spark");
  ASSERT_EQ(files.Run("copy", {live.GetLocation()}).exit_code, 0);
  EXPECT_EQ(files.Run("diff", {live.GetLocation()}).out, "No difference.\n");
  EXPECT_EQ(GetRecoveredIds(EvaluateMaster(live)).size(), 4);
  SparkStore round_trip("spark-4.3-filesystem");
  ASSERT_EQ(
      live.Run("copy", {round_trip.GetTemporaryDirectory() / "back", "--backend", "filesystem"})
          .exit_code,
      0);
  round_trip.SetLocation(round_trip.GetTemporaryDirectory() / "back");
  EXPECT_EQ(GetRecoveredIds(EvaluateMaster(round_trip)), GetRecoveredIds(EvaluateMaster(live)));
}

TEST(CopyConformanceTest, RestoresFormattedStoreFromTransactionLogs) {
  TemporaryStore store(kZooKeeper);
  const std::string directory = store.GetLocation();
  const ZooKeeperServer server({.data_directories = {directory}});
  ASSERT_EQ(RunProgram({GetServerPath("hadoop-3.5.0"), "format", "zookeeper", server.GetHosts()})
                .exit_code,
            0);
  const Result check_result = store.Run("check");
  ASSERT_THAT(check_result.err, testing::HasSubstr("was deleted whole"));
  EXPECT_EQ(store.Run("list", {"--deleted", "--kind", "app", "--format", "json"})
                .ParseJson()["records"]
                .size(),
            13);

  std::string suggestion = check_result.err;
  suggestion.replace(suggestion.find("DEST"), 4, server.GetUrl() + "/rmstore");
  const Result copied = RunPrintedCommand(suggestion, "statefsck copy");
  ASSERT_EQ(copied.exit_code, 0) << copied.err;
  store.SetLocation(server.GetUrl() + "/rmstore");
  ExpectSameRecoveredState(EvaluateWithOracle(store), GetOriginalVerdict(kZooKeeper));
}

TEST(ReleasedFormatTest, AppliesResumesAndUndoesVersion1OnZooKeeperServer) {
  TemporaryStore store(kZooKeeper);
  store.CopyToServer(store, GetSharedZooKeeper().GetHosts());
  ExpectReleasedSampleWorks(store, "1/zookeeper-server");
}

TEST(ReleasedFormatTest, AppliesResumesAndUndoesVersion1OnHdfs) {
  HdfsCluster cluster;
  TemporaryStore store;
  cluster.LoadStore(store.GetLocation());
  store.SetLocation(cluster.GetUrl());
  ExpectReleasedSampleWorks(store, "1/hdfs");
}

}  // namespace
}  // namespace statefsck::test
