#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;
using yarn::Kind;
namespace pb = yarn::pb;

TEST(RepairTest, RebuildsEpochAboveMaxObservedEpoch) {
  const TemporaryStore store;
  store.DeleteEntry("EpochNode");
  store.Change<pb::App>(store.App("failed"), [](auto& app) {
    app.set_diagnostics("container_e5000_1_0001_01_000002 died");
  });
  store.ApplyRepair({"--max-loss", "none"});
  EXPECT_GT(store.DecodeMessage<pb::Epoch>("EpochNode").next(), 6000);
  EXPECT_THAT(ListFindings(store.RunCheck()), IsEmpty());
}

TEST(RepairTest, RebuildsEpochAboveEpochInTemporaryFile) {
  const TemporaryStore store;
  store.Write("EpochNode.new", "\x08\xa0\x8d\x06");
  store.Write("EpochNode", "");
  store.ApplyRepair();
  EXPECT_GT(store.DecodeMessage<pb::Epoch>("EpochNode").next(), 100000);
}

TEST(RepairTest, RebuildsFinishedAppWithFinalStatusAndReportsIt) {
  const TemporaryStore store;
  store.DeleteEntry(store.App("succeeded-third-attempt"));
  store.ApplyRepair();
  const Json app = store.FindListedApp("succeeded-third-attempt");
  EXPECT_EQ(app["state"], "FINISHED");
  EXPECT_EQ(app["final_status"], "SUCCEEDED");
  EXPECT_EQ(app["user"], "alice");
  EXPECT_THAT(ListFindings(store.RunCheck()), testing::ElementsAre("notice record-rebuilt"));
}

TEST(RepairTest, LeavesFinalStatusUndefinedForLostAttempt) {
  const TemporaryStore store;
  store.ReplaceEntry(store.Attempt("succeeded", 1), "");
  store.ApplyRepair();
  EXPECT_EQ(store.FindListedApp("succeeded")["final_status"], "UNDEFINED");
}

TEST(RepairTest, RebuildsMissingRunningAppOnlyWithAppQueue) {
  const TemporaryStore store;
  store.DeleteEntry(store.App("running"));
  const DirectorySnapshot before = store.TakeSnapshot();
  const Result refused = store.Run("repair", store.GetApplyOptions());
  EXPECT_EQ(refused.exit_code, 4);
  EXPECT_THAT(refused.out, HasSubstr("--app-queue " + store.GetAppId("running") + "=NAME"));
  EXPECT_THAT(refused.err, HasSubstr("--apply --yes --max-loss live"));
  EXPECT_EQ(store.TakeSnapshot(), before);

  store.ApplyRepair({"--app-queue", store.GetAppId("running") + "=nightly"});
  const auto app = store.DecodeMessage<pb::App>(store.App("running"));
  EXPECT_FALSE(app.has_state());
  EXPECT_EQ(app.user(), "etl");
  EXPECT_EQ(app.submission().queue(), "nightly");
  EXPECT_EQ(app.submission().max_attempts(), 1);
}

TEST(RepairTest, KillsAppWithTruncatedLaunchContext) {
  const TemporaryStore store;
  const std::string bytes = store.Read(store.App("accepted"));
  store.ReplaceEntry(store.App("accepted"), bytes.substr(0, bytes.size() * 3 / 4));
  store.ApplyRepair({"--max-loss", "live"});
  EXPECT_EQ(store.FindListedApp("accepted")["state"], "KILLED");
  EXPECT_EQ(store.FindListedApp("accepted")["name"], "weekly-rollup");
}

TEST(RepairTest, KillsOneAppAndKeepsItsUnknownFields) {
  const TemporaryStore store;
  const std::string unknown_field =
      "\xa2\x06\x06"
      "future";
  store.ReplaceEntry(store.App("running"), store.Read(store.App("running")) + unknown_field);
  const ArgumentList kill_options = {"--kill", store.GetAppId("running"), "--max-loss", "none"};
  EXPECT_EQ(store.Plan(kill_options)["steps"].size(), 2);
  store.ApplyRepair(kill_options);
  EXPECT_EQ(store.FindListedApp("running")["state"], "KILLED");
  EXPECT_THAT(store.Read(store.App("running")), testing::EndsWith(unknown_field));
  EXPECT_THAT(store.Plan(kill_options)["steps"], IsEmpty());
}

TEST(RepairTest, NoRebuildRemovesAppAndAttempts) {
  for (const std::string& fixture : {kFiles, kLevelDb, kSplitZooKeeper}) {
    const TemporaryStore store(fixture);
    store.ReplaceEntry(store.App("succeeded-third-attempt"), "");
    store.DiscardHistory();
    store.ApplyRepair({"--no-rebuild"});
    EXPECT_THAT(store.Run("list", {"--raw"}).out,
                testing::Not(HasSubstr(store.Attempt("succeeded-third-attempt", 1))));
    EXPECT_EQ(store.FindListedApp("succeeded-third-attempt"), nullptr);
  }
}

TEST(RepairTest, RestoresCorruptRecordsFromBackupButNotCancelledTokens) {
  const TemporaryStore backup;
  const TemporaryStore store;
  const ArgumentList corrupt_paths = {
      store.App("running"), store.Attempt("succeeded", 1), store.GetCanonicalPath(Kind::kAmKeys),
      store.GetCanonicalPath(Kind::kKey, 2), store.GetCanonicalPath(Kind::kCaKey)};
  for (const std::string& path : corrupt_paths) store.Write(path, "");
  store.DeleteEntry(store.GetCanonicalPath(Kind::kToken, 2));
  store.ApplyRepair({"--from-backup", backup.GetLocation()});
  for (const std::string& path : corrupt_paths)
    EXPECT_EQ(store.Read(path), backup.Read(path)) << path;
  EXPECT_FALSE(store.Has(store.GetCanonicalPath(Kind::kToken, 2)));
}

TEST(RepairTest, DoesNotRestartAppFromBackupWithNonFinalState) {
  const TemporaryStore backup;
  const TemporaryStore store;
  store.Change<pb::Attempt>(store.Attempt("running", 1), [](auto& attempt) {
    attempt.set_state(pb::Attempt::FINISHED);
    attempt.set_outcome(pb::SUCCEEDED);
  });
  store.Write(store.App("running"), "");
  store.Write(store.App("accepted"), "");
  store.Write(store.App("running-window"), "");
  store.Write(store.Attempt("running-window", 5), "");
  store.ApplyRepair({"--from-backup", backup.GetLocation(), "--max-loss", "live"});
  EXPECT_EQ(store.FindListedApp("running")["state"], "FINISHED");
  EXPECT_EQ(store.FindListedApp("running")["name"], "clickstream sessionizer");
  EXPECT_EQ(store.FindListedApp("accepted")["state"], "KILLED");
  EXPECT_EQ(store.FindListedApp("running-window")["state"], "KILLED");
}

TEST(RepairTest, KeepsFinalStateFromTruncatedUpdate) {
  const TemporaryStore store;
  auto app = store.DecodeMessage<pb::App>(store.App("accepted"));
  app.set_state(pb::App::KILLED);
  const std::string update = app.SerializeAsString();
  store.Write(store.App("accepted") + ".new", update.substr(0, update.size() - 1));
  store.ApplyRepair();
  EXPECT_EQ(store.FindListedApp("accepted")["state"], "KILLED");
}

TEST(RepairTest, RestoresAppFromRenamedDirectory) {
  const TemporaryStore store;
  const Json before = store.Run("list", {"--raw", "--format", "json"}).ParseJson();
  const std::string directory = store.GetFilePath(GetParentPath(store.App("running")));
  std::filesystem::rename(directory, directory + ".old");
  store.ApplyRepair({"--max-loss", "none"});
  EXPECT_EQ(store.Run("list", {"--raw", "--format", "json"}).ParseJson(), before);
}

TEST(RepairTest, MovesStrayToQuarantine) {
  const TemporaryStore store;
  store.Write("ReservationSystemRoot/notes", "mine");
  store.ApplyRepair();
  EXPECT_EQ(ReadFile(store.GetTemporaryDirectory() /
                     "journal/0001-quarantine/ReservationSystemRoot/notes"),
            "mine");
}

TEST(RepairTest, WritesNothingForHealthyStore) {
  const TemporaryStore store;
  store.Write("notes", "harmless");
  const DirectorySnapshot before = ReadDirectorySnapshot(store.GetTemporaryDirectory().GetPath());
  store.ApplyRepair();
  EXPECT_EQ(ReadDirectorySnapshot(store.GetTemporaryDirectory().GetPath()), before);
}

}  // namespace
}  // namespace statefsck::test
