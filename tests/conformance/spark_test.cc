// Each corruption of each record kind, in both recovery modes, checked against real Masters.
#include <gmock/gmock.h>

#include "tests/support/oracle.h"
#include "tests/support/spark_store.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

std::multiset<std::string> GetStoredIds(const SparkStore& store,
                                        const std::string& excluded_path = "") {
  std::multiset<std::string> ids;
  for (const Json& record : store.GetManifest().at("records")) {
    if (!excluded_path.ends_with(record["id"].get<std::string>()))
      ids.insert(record["id"].get<std::string>());
  }
  return ids;
}

// Recovery from a valid store leaves one record: the supervised driver, under its new id.
std::string GetMasterVerdict(const SparkStore& store, const Json& verdict) {
  if (verdict["alive"] == false) return "blocked";
  return GetRecoveredIds(verdict) == GetStoredIds(store) && verdict["left"].size() == 1
             ? "healthy"
             : "degraded";
}

using SparkCase = std::tuple<std::string, std::string, size_t>;
class SparkMatrixTest : public testing::TestWithParam<SparkCase> {};

TEST_P(SparkMatrixTest, MatchesMasterVerdictAndRepairs) {
  const auto& [fixture, kind, index] = GetParam();
  const SparkCorruptionKind& corruption = ListSparkCorruptionKinds()[index];
  const SparkStore store(fixture);
  const std::string path = store.Record(kind);
  corruption.inject(store, path);
  // ZooKeeper's log still holds the record, unless it has been purged.
  const bool has_history = fixture == "spark-3.5-zookeeper";
  if (!has_history) store.DiscardHistory();
  const bool lost = corruption.destroys_record && !has_history;
  const DirectorySnapshot damaged = store.TakeSnapshot();
  const Json before = EvaluateMaster(store);
  const std::string verdict = store.RunCheck()["verdict"];
  // A stray that the Master deletes is no loss, but statefsck cannot prove it was not a record.
  const bool drops_stray =
      verdict == "degraded" && !corruption.destroys_record && before["alive"] == true;
  if (!drops_stray) {
    EXPECT_EQ(verdict, GetMasterVerdict(store, before)) << before;
  }
  if (verdict == "healthy") return;

  store.ApplyRepair({"--max-loss", lost ? "live" : "none"});
  EXPECT_THAT(store.Plan()["steps"], testing::IsEmpty());
  const Json after = EvaluateMaster(store);
  EXPECT_EQ(after["alive"], true) << after;
  EXPECT_EQ(GetRecoveredIds(after), GetStoredIds(store, lost ? path : ""));
  ASSERT_EQ(store.Undo().exit_code, 0);
  EXPECT_EQ(store.TakeSnapshot(), damaged);
}

INSTANTIATE_TEST_SUITE_P(
    , SparkMatrixTest,
    testing::Combine(testing::Values("spark-3.5-filesystem", "spark-3.5-zookeeper",
                                     "spark-4.3-filesystem", "spark-4.3-zookeeper"),
                     testing::Values("app", "driver", "worker"),
                     testing::Range(size_t{0}, ListSparkCorruptionKinds().size())),
    [](const testing::TestParamInfo<SparkCase>& test_info) {
      std::string name = std::get<0>(test_info.param) + "_" + std::get<1>(test_info.param) + "_" +
                         ListSparkCorruptionKinds()[std::get<2>(test_info.param)].name;
      std::erase_if(name, [](char character) { return character == '.' || character == '-'; });
      return name;
    });

TEST(SparkMasterTest, MatchesVerdictForCorruptNames) {
  for (const auto& [from, to] :
       {std::pair{"SECONDS", "SECNNDS"}, std::pair{"\x04hostq", "\x04ho{tq"},
        std::pair{"duration.Duration", "duration.Duratinn"}}) {
    const SparkStore store;
    std::string bytes = store.Read(store.Record("worker"));
    store.Write(store.Record("worker"), bytes.replace(bytes.rfind(from), strlen(from), to));
    EXPECT_EQ(store.RunCheck()["verdict"], GetMasterVerdict(store, EvaluateMaster(store))) << to;
  }
}

TEST(SparkMasterTest, RequiresCodecThatWroteRecords) {
  for (const std::string codec : {"lz4", "lzf", "snappy", "zstd"}) {
    const SparkStore store("spark-4.3-" + codec);
    const std::string conf = store.GetTemporaryDirectory() / "conf";
    for (const Json& settings :
         {Json::object(), Json{{"spark.deploy.recoveryCompressionCodec", codec}}}) {
      WriteFile(conf + "/spark-defaults.conf",
                settings.empty() ? "" : "spark.deploy.recoveryCompressionCodec " + codec);
      EXPECT_EQ(store.RunCheck({"--conf", conf})["verdict"],
                GetMasterVerdict(store, EvaluateMaster(store, settings)))
          << codec;
    }
  }
}

TEST(SparkMasterTest, RejectsTheRecordsOfAnotherRelease) {
  for (const std::string mode : {"filesystem", "zookeeper"}) {
    for (const auto& [writer, reader] : {std::pair{"3.5", "4.3"}, std::pair{"4.3", "3.5"}}) {
      const SparkStore other(fmt::format("spark-{}-{}", writer, mode));
      const SparkStore store(fmt::format("spark-{}-{}", reader, mode));
      store.DeleteEntry(store.Record("worker"));
      store.Write(other.Record("worker"), other.Read(other.Record("worker")));
      const Json verdict = EvaluateMaster(store);
      EXPECT_THAT(verdict["recovered"]["workers"], testing::IsEmpty());
      EXPECT_EQ(other.RunCheck({"--spark", reader})["verdict"], GetMasterVerdict(store, verdict))
          << mode << reader;
    }
  }
}

TEST(SparkMasterTest, StaysInStandbyWithStrayElectionZnode) {
  for (const char* name : {".keep", "junk"}) {
    const SparkStore store("spark-3.5-zookeeper");
    store.Write(JoinPath("leader_election", name), "");
    EXPECT_EQ(store.RunCheck()["verdict"], GetMasterVerdict(store, EvaluateMaster(store))) << name;
    store.ApplyRepair({"--max-loss", "none"});
    EXPECT_EQ(EvaluateMaster(store)["alive"], true);
  }
}

TEST(SparkMasterTest, RepairIsRefusedWhileLeaderLatchIsHeld) {
  const SparkStore original("spark-3.5-zookeeper");
  original.Write(original.Record("app"), std::string("\xac\xed\x00\x05\x70", 5));
  SparkStore store(original.GetFixture());
  store.CopyToServer(original, GetSharedZooKeeper().GetHosts());
  Daemon master({GetMasterLauncher(store), "serve", GetSharedZooKeeper().GetHosts(),
                 "/" + store.Open().address.root()});
  ASSERT_EQ(master.ReceiveResponse()["leader"], true);
  EXPECT_THAT(ListFindings(store.RunCheck()), testing::ElementsAre("blocker spark-wrong-class"));
  const Result refused =
      store.Run("repair", store.GetApplyOptions() + ArgumentList{"--max-loss", "live"});
  EXPECT_EQ(refused.exit_code, 4);
  EXPECT_THAT(refused.err, testing::HasSubstr("a Spark Master holds"));
}

TEST(SparkMasterTest, SharesAZooKeeperWithAResourceManager) {
  const ZooKeeperServer server({});
  const TemporaryStore yarn_files("hadoop-3.5-zookeeper");
  const SparkStore spark_files("spark-4.3-zookeeper");
  TemporaryStore yarn(yarn_files.GetFixture());
  SparkStore spark(spark_files.GetFixture());
  yarn.CopyToServer(yarn_files, server.GetHosts());
  spark.CopyToServer(spark_files, server.GetHosts());
  yarn.Write("EpochNode", "");
  spark.Write(spark.Record("app"), "");
  const Json reports =
      RunStatefsck({"check", server.GetUrl(), "--format", "json"}).ParseJson()["stores"];
  ASSERT_EQ(reports.size(), 2);
  EXPECT_EQ(reports[0]["verdict"], "degraded");
  EXPECT_EQ(reports[1]["verdict"], "degraded");
  EXPECT_NE(reports[0]["system"], reports[1]["system"]);
  const DirectorySnapshot yarn_snapshot = yarn.TakeSnapshot();
  spark.ApplyRepair({"--max-loss", "live"});
  EXPECT_EQ(yarn.TakeSnapshot(), yarn_snapshot);
  const DirectorySnapshot spark_snapshot = spark.TakeSnapshot();
  yarn.ApplyRepair();
  EXPECT_EQ(spark.TakeSnapshot(), spark_snapshot);
}

}  // namespace
}  // namespace statefsck::test
