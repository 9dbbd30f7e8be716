// A step that closes or removes something that may be running is `live`.
#include <gmock/gmock.h>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

void ExpectRefusedByDefault(const TemporaryStore& store, const ArgumentList& options = {}) {
  const DirectorySnapshot before = store.TakeSnapshot();
  EXPECT_EQ(store.Plan(options)["loss"], "live");
  EXPECT_EQ(store.Run("repair", store.GetApplyOptions() + options).exit_code, 4);
  EXPECT_EQ(store.TakeSnapshot(), before);
}

TEST(LossGradeTest, ClosingAppWithEmptyDirectoryIsLive) {
  const TemporaryStore store;
  store.DeleteEntry(store.App("running"));
  store.DeleteEntry(store.Attempt("running", 1));
  ExpectRefusedByDefault(store);
  ExpectRefusedByDefault(store, {"--no-rebuild"});
}

TEST(LossGradeTest, OlderFailedAttemptsDoNotProveThatTheAppEnded) {
  for (const std::string& fixture : {kFiles, kOldFiles, kLevelDb, kZooKeeper}) {
    SCOPED_TRACE(fixture);
    const TemporaryStore store(fixture);
    store.DeleteEntry(store.Attempt("running-third-attempt", 3));
    store.Write(store.App("running-third-attempt"), "damage");
    store.DiscardHistory();
    ExpectRefusedByDefault(store);
    ExpectRefusedByDefault(store, {"--no-rebuild"});
  }
}

TEST(LossGradeTest, CorruptFinishTimeDoesNotEndAnApp) {
  for (const char* scenario : {"running", "accepted"}) {
    const TemporaryStore store;
    const Json expected_state = store.FindListedApp(scenario)["state"];
    auto app = store.DecodeMessage<yarn::pb::App>(store.App(scenario));
    app.set_finished(7);
    store.Write(store.App(scenario), app.SerializeAsString());
    store.ApplyRepair();
    EXPECT_EQ(store.FindListedApp(scenario)["state"], expected_state);
  }
}

TEST(LossGradeTest, ClosingAppWithOpenAttemptIsLiveDespiteFinishTime) {
  const TemporaryStore store;
  store.Change<yarn::pb::App>(store.App("running"),
                              [](auto& app) { app.set_finished(app.started() + 1); });
  ExpectRefusedByDefault(store);
}

TEST(LossGradeTest, LostLaunchContextIsLiveWithoutWorkPreservingRecovery) {
  const TemporaryStore store;
  store.Write(store.App("running"), "");
  const ArgumentList options = {"--app-queue", store.GetAppId("running") + "=default"};
  EXPECT_EQ(store.Plan(options)["loss"], "history");
  WriteSiteXml(store.GetTemporaryDirectory() / "conf/core-site.xml",
               {{"yarn.resourcemanager.work-preserving-recovery.enabled", "false"}});
  ExpectRefusedByDefault(store,
                         options + ArgumentList{"--conf", store.GetTemporaryDirectory() / "conf"});
}

TEST(LossGradeTest, KeysOfBackupAreRestoredWhenTheStoreHasNone) {
  for (const std::string& fixture : {kFiles, kLevelDb, kZooKeeper}) {
    SCOPED_TRACE(fixture);
    const TemporaryStore backup(fixture);
    const TemporaryStore store(fixture);
    const ArgumentList list_keys = {"--kind", "key", "--format", "json"};
    const Json secrets = store.Run("list", {"--kind", "key,token", "--format", "json"}).ParseJson();
    for (const Json& record : secrets["records"]) store.DeleteEntry(record["path"]);
    store.DiscardHistory();
    store.ApplyRepair({"--from-backup", backup.GetLocation(), "--max-loss", "live"});
    EXPECT_EQ(store.Run("list", list_keys).ParseJson()["records"],
              backup.Run("list", list_keys).ParseJson()["records"]);
    EXPECT_EQ(store.Run("repair", {"--from-backup", backup.GetLocation()}).exit_code, 0);
  }
}

}  // namespace
}  // namespace statefsck::test
