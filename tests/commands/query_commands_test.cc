#include <gmock/gmock.h>

#include "tests/support/defects.h"
#include "tests/support/spark_store.h"

namespace statefsck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// Runs `command` and returns the value of `key` in each row of the JSON array `table`.
std::vector<Json> GetColumn(const TemporaryStore& store, const ArgumentList& command,
                            const char* table, const char* key) {
  const Result result = store.Run(command[0], ArgumentList(command.begin() + 1, command.end()) +
                                                  ArgumentList{"--format", "json"});
  if (result.exit_code != 0) throw Error("{}", result.err);
  std::vector<Json> column;
  const Json document = result.ParseJson();
  for (const Json& row : document.at(table)) column.push_back(row.value(key, Json()));
  return column;
}

TEST(ListTest, SortsRowsAndAlignsWideCharacters) {
  const TemporaryStore store;
  EXPECT_TRUE(std::ranges::is_sorted(
      GetColumn(store, {"list", "--sort", "size", "--reverse"}, "records", "size"),
      std::greater()));
  store.Change<yarn::pb::App>(store.App("killed"), [](auto& app) { app.set_user("王小明"); });
  const std::string table = store.Run("list", {"--state", "KILLED"}).out;
  EXPECT_THAT(table, testing::AllOf(HasSubstr("USER    QUEUE"), HasSubstr("王小明  default"),
                                    HasSubstr("bob     default")));
}

TEST(ShowTest, ReportsOffsetOfDecodeError) {
  const TemporaryStore store;
  const std::string prefix = store.ReadTruncatedAfterField(store.App("killed"), 3);
  store.ReplaceEntry(store.App("killed"), prefix + "\x07garbage");
  EXPECT_EQ(GetColumn(store, {"show", store.App("killed")}, "records", "offset").at(0),
            prefix.size());
}

TEST(StatsTest, MatchesManifestAndReportsZooKeeperLimit) {
  const TemporaryStore store(kZooKeeper);
  const Json stats =
      store.Run("stats", {"--format", "json", "--jute-maxbuffer", "10000"}).ParseJson();
  ASSERT_EQ(stats["users"].size(), 3);
  for (const Json& usage : stats["users"]) {
    EXPECT_EQ(usage["count"], std::ranges::count(store.GetManifest()["apps"], usage["user"],
                                                 [](const Json& app) { return app["user"]; }));
  }
  EXPECT_EQ(stats["zookeeper_limits"][1]["room"],
            10000 - 88 - 13 * (4 + store.GetAppId("killed").size()));
  EXPECT_THAT(GetColumn(SparkStore(), {"stats"}, "users", "user"), ElementsAre("etl", "analyst"));
}

TEST(TimelineTest, ListsEveryRmStartWithEpochInOrder) {
  const TemporaryStore store;
  const std::vector<Json> times = GetColumn(store, {"timeline"}, "events", "time");
  EXPECT_TRUE(std::ranges::is_sorted(times));
  const std::vector<Json> events = GetColumn(store, {"timeline"}, "events", "event");
  const std::vector<Json> epochs = GetColumn(store, {"timeline"}, "events", "epoch");
  std::vector<Json> start_epochs;
  for (size_t i = 0; i < events.size(); ++i) {
    if (events[i] == "rm-started") start_epochs.push_back(epochs[i]);
  }
  EXPECT_THAT(start_epochs, ElementsAre(0, 1, 2, 3));
  EXPECT_EQ(std::ranges::count(events, Json("submitted")), 13);
  EXPECT_THAT(events, Contains("attempt-failed"));
  const std::string second = times[times.size() / 2];
  EXPECT_EQ(GetColumn(store, {"timeline", "--since", second, "--until", second}, "events", "time"),
            std::vector<Json>(std::ranges::count(times, Json(second)), second));
  EXPECT_EQ(GetColumn(store, {"timeline", "--until", "2027-01-02"}, "events", "time"), times);
  EXPECT_EQ(GetColumn(SparkStore(), {"timeline"}, "events", "event").size(), 3);
}

TEST(DiffTest, ReportsRecordAndFieldAcrossBackendsAndHidesSecrets) {
  TemporaryStore first_store;
  TemporaryStore second_store;
  ASSERT_EQ(
      first_store
          .Run("copy", {second_store.GetTemporaryDirectory() / "copy", "--backend", "leveldb"})
          .exit_code,
      0);
  second_store.SetLocation(second_store.GetTemporaryDirectory() / "copy");
  EXPECT_EQ(first_store.Run("diff", {second_store.GetLocation(), "--exit-code"}).exit_code, 0);
  second_store.Change<yarn::pb::App>(second_store.App("running"), [](auto& app) {
    app.set_user("mallory");
    app.mutable_submission()->mutable_launch()->mutable_environment(0)->mutable_value()->back() =
        '!';
  });
  second_store.DeleteEntry(second_store.GetCanonicalPath(yarn::Kind::kToken, 1));
  first_store.DeleteEntry(first_store.Attempt("killed", 1));
  EXPECT_THAT(GetColumn(first_store, {"diff", second_store.GetLocation()}, "differences", "change"),
              ElementsAre("changed", "changed", "added", "removed"));
  EXPECT_THAT(GetColumn(first_store, {"diff", second_store.GetLocation()}, "differences", "field"),
              ElementsAre("submission.launch.environment[0].value", "user", nullptr, nullptr));
  EXPECT_THAT(GetColumn(first_store, {"diff", second_store.GetLocation()}, "differences", "b"),
              ElementsAre(HasSubstr("(secret"), "mallory", nullptr, nullptr));
  EXPECT_EQ(first_store.Run("diff", {second_store.GetLocation(), "--exit-code"}).exit_code, 1);
  EXPECT_EQ(first_store.Run("diff", {SparkStore().GetLocation()}).exit_code, 3);
}

TEST(RevisionHistoryTest, ListsPreviousVersionsAndDeletedRecords) {
  for (const std::string& fixture : {kZooKeeper, kLevelDb}) {
    const TemporaryStore store(fixture);
    EXPECT_THAT(
        GetColumn(store, {"show", "EpochNode", "--history"}, "records", "fields"),
        ElementsAre(Json{{"next", 1}}, Json{{"next", 2}}, Json{{"next", 3}}, Json{{"next", 4}}));
    store.Run("prune", store.GetApplyOptions() + ArgumentList{"--queue", "nosuchqueue"});
    // Enough writes to reach LevelDB's compaction trigger, and then its write-stop trigger.
    for (int i = 0; i < 14; ++i) store.Write("Stray", std::to_string(i));
    EXPECT_THAT(GetColumn(store, {"list", "--deleted", "--kind", "app,token"}, "records", "id"),
                ElementsAre(store.GetAppId("rejected"), "RMDelegationToken_3"));
    EXPECT_EQ(GetColumn(store, {"list", "--deleted"}, "records", "deleted").at(0).is_string(),
              fixture == kZooKeeper);
    EXPECT_EQ(
        GetColumn(store, {"show", store.GetAppId("rejected"), "--history"}, "records", "deleted")
            .back(),
        true);
  }
  EXPECT_THAT(TemporaryStore().Run("list", {"--deleted"}).err,
              HasSubstr("keeps no earlier versions"));
  EXPECT_THAT(TemporaryStore(kLevelDb).Run("list", {"--at", "0x5"}).err,
              HasSubstr("needs a ZooKeeper data directory"));
}

TEST(RevisionHistoryTest, ReadsRestorePointAndCopiesItWithoutLoweringEpoch) {
  const TemporaryStore store(kZooKeeper);
  const std::vector<Json> zxids =
      GetColumn(store, {"show", "EpochNode", "--history"}, "records", "version");
  for (size_t i = 0; i < zxids.size(); ++i) {
    EXPECT_THAT(GetColumn(store, {"list", "--kind", "epoch", "--at", zxids[i]}, "records", "name"),
                ElementsAre(std::to_string(i + 1)));
  }
  EXPECT_EQ(store.Run("list", {"--at", "2030-01-01"}).out, store.Run("list").out);
  EXPECT_THAT(store.Run("list", {"--at", "2020-01-01"}).err, HasSubstr("begin later"));
  EXPECT_THAT(store.Run("list", {"--at", "0xffff"}).err, HasSubstr("end at"));
  for (const char* backend : {"zookeeper", "filesystem"}) {
    ASSERT_EQ(store
                  .Run("copy", {store.GetTemporaryDirectory() / backend, "--at", zxids[1],
                                "--backend", backend})
                  .exit_code,
              0);
    EXPECT_THAT(RunStatefsck({"show", store.GetTemporaryDirectory() / backend, "EpochNode"}).out,
                HasSubstr("next: 4"));
    EXPECT_THAT(RunStatefsck({"check", store.GetTemporaryDirectory() / backend}).out,
                HasSubstr(" 3 apps"));
  }
  EXPECT_EQ(store.Run("repair", store.GetApplyOptions() + ArgumentList{"--at", zxids[1]}).exit_code,
            4);
}

TEST(RevisionHistoryTest, RepairRestoresIntactVersionButNotCancelledToken) {
  for (const std::string& fixture : {kZooKeeper, kLevelDb}) {
    const TemporaryStore store(fixture);
    const ArgumentList paths = {store.App("running"), store.App("killed"),
                                store.GetCanonicalPath(yarn::Kind::kToken, 1)};
    ArgumentList intact;
    for (const std::string& path : paths) intact.push_back(store.Read(path));
    for (const std::string& path : paths) store.Write(path, "damage");
    EXPECT_THAT(store.Run("repair").out, HasSubstr("its earlier version"));
    store.ApplyRepair();
    for (size_t i = 0; i < paths.size(); ++i) EXPECT_EQ(store.Read(paths[i]), intact[i]);
    EXPECT_FALSE(store.Has(store.GetCanonicalPath(yarn::Kind::kToken, 3)));
  }
  const SparkStore spark("spark-3.5-zookeeper");
  const std::string driver = spark.Read(spark.Record("driver"));
  spark.Write(spark.Record("driver"), "");
  spark.ApplyRepair({"--max-loss", "none"});
  EXPECT_EQ(spark.Read(spark.Record("driver")), driver);
}

TEST(CopyCorruptStoreTest, PreservesCorruptionOrRefuses) {
  const TemporaryStore store;
  store.Write(store.App("killed"), FlipBit(store.Read(store.App("killed")), 40));
  ASSERT_EQ(store.Run("copy", {store.GetTemporaryDirectory() / "same"}).exit_code, 0);
  EXPECT_EQ(ReadDirectorySnapshot(store.GetTemporaryDirectory() / "same/FSRMStateRoot"),
            ReadDirectorySnapshot(store.GetFilePath("")));
  EXPECT_THAT(
      store.Run("copy", {store.GetTemporaryDirectory() / "other", "--backend", "leveldb"}).err,
      HasSubstr("would hide damage"));
  EXPECT_THAT(store.Run("copy", {store.GetFilePath("inside")}).err, HasSubstr("inside the store"));

  const TemporaryStore large;
  large.Change<yarn::pb::App>(large.App("failed"),
                              [](auto& app) { app.set_diagnostics(std::string(2'000'000, 'x')); });
  EXPECT_THAT(
      large.Run("copy", {large.GetTemporaryDirectory() / "zk", "--backend", "zookeeper"}).err,
      HasSubstr("would be blocked"));
}

}  // namespace
}  // namespace statefsck::test
