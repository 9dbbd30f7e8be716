// Which copies of a record a repair restores, and with which loss grade.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;
using yarn::Kind;
namespace pb = yarn::pb;

std::string GetMaxPlanLoss(const Json& plan) {
  std::string max_loss = "none";
  for (const Json& step : plan["steps"]) {
    if (step["loss"] != "none" && max_loss != "live") max_loss = step["loss"];
  }
  return max_loss;
}

TEST(RecordCopyTest, NonFinalCopyDoesNotRestartCorruptApp) {
  const TemporaryStore store;
  store.ReplaceEntry(store.App("accepted") + ".bak", store.Read(store.App("accepted")));
  store.ReplaceEntry(store.App("accepted"), "");
  store.ApplyRepair({"--max-loss", "live"});
  EXPECT_EQ(store.FindListedApp("accepted")["state"], "KILLED");
}

TEST(RecordCopyTest, RestoresCopyWithDifferentName) {
  const TemporaryStore store;
  const std::vector<std::string> paths = {store.GetCanonicalPath(Kind::kToken, 1),
                                          store.GetCanonicalPath(Kind::kAmKeys)};
  const TemporaryStore original;
  for (const std::string& path : paths) {
    store.ReplaceEntry(path + ".bak", store.Read(path));
    store.ReplaceEntry(path, "");
  }
  store.ReplaceEntry("EpochNode.bak", "\x08\x88\x27");
  store.ReplaceEntry("EpochNode", "");
  store.ApplyRepair({"--max-loss", "live"});
  for (const std::string& path : paths) EXPECT_EQ(store.Read(path), original.Read(path));
  EXPECT_GT(store.DecodeMessage<pb::Epoch>("EpochNode").next(), 5000);
}

TEST(RecordCopyTest, RejectsBackupOfAnotherCluster) {
  const TemporaryStore store;
  const TemporaryStore other("hadoop-3.3-filesystem");
  store.ReplaceEntry(store.GetCanonicalPath(Kind::kKey, 2), "");
  const Result result = store.Run("repair", {"--from-backup", other.GetLocation()});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, HasSubstr("is not a backup of this store"));
}

TEST(RecordCopyTest, RestoringAmKeyAfterKeyRollIsLiveLoss) {
  const TemporaryStore store;
  const TemporaryStore backup;
  store.ReplaceEntry(store.GetCanonicalPath(Kind::kAmKeys), "");
  EXPECT_EQ(GetMaxPlanLoss(store.Plan({"--from-backup", backup.GetLocation()})), "history");
  store.ReplaceEntry(store.GetCanonicalPath(Kind::kKey, 99),
                     store.Read(store.GetCanonicalPath(Kind::kKey, 1)).replace(0, 1, "c"));
  EXPECT_THAT(store.Plan({"--from-backup", backup.GetLocation()}).dump(),
              HasSubstr("has rolled since"));
}

TEST(RecordCopyTest, ClosingAppRunningInBackupIsLiveLoss) {
  const TemporaryStore store;
  const TemporaryStore backup;
  const std::string directory = store.GetFilePath("RMAppRoot/" + store.GetAppId("running"));
  std::filesystem::remove_all(directory);
  std::filesystem::create_directory(directory);
  EXPECT_EQ(GetMaxPlanLoss(store.Plan({"--from-backup", backup.GetLocation()})), "live");
}

TEST(RecordCopyTest, IgnoresUserOfAttemptStoredAtAppPath) {
  const TemporaryStore store;
  const Json user = store.FindListedApp("succeeded")["user"];
  store.ReplaceEntry(store.App("succeeded"), store.Read(store.Attempt("succeeded", 1)));
  store.ApplyRepair();
  EXPECT_EQ(store.FindListedApp("succeeded")["user"], user);
}

TEST(LostWriteTest, MissingManifestIsLiveLossAndRaisesEpoch) {
  for (const char* name : {"000011.sst", "000012.log"}) {
    const TemporaryStore store(kLevelDb);
    ASSERT_TRUE(std::filesystem::remove(store.GetFilePath(name)));
    for (const auto& file : std::filesystem::directory_iterator(store.GetFilePath(""))) {
      if (file.path().filename().string().starts_with("MANIFEST")) std::filesystem::remove(file);
    }
    EXPECT_EQ(GetMaxPlanLoss(store.Plan()), "live") << name;
    store.ApplyRepair({"--max-loss", "live"});
    EXPECT_GT(store.DecodeMessage<pb::Epoch>("EpochNode").next(), 1000);
  }
}

TEST(PlanOutTest, OverwritesOnlyPlanFiles) {
  const TemporaryStore store;
  store.ReplaceEntry("EpochNode", "");
  const std::string plan = store.GetTemporaryDirectory() / "plan";
  const int exit_code = store.Run("repair", {"--plan-out", plan}).exit_code;
  EXPECT_EQ(store.Run("repair", {"--plan-out", plan}).exit_code, exit_code);
  WriteFile(plan, "notes");
  EXPECT_THAT(store.Run("repair", {"--plan-out", plan}).err, HasSubstr("is not a plan"));
  EXPECT_EQ(std::filesystem::file_size(plan), 5);
}

TEST(AppQueueTest, ReportsThatQueueNameIsUnchecked) {
  const TemporaryStore store;
  EXPECT_THAT(store.Plan({"--app-queue", store.GetAppId("running") + "=defualt"}).dump(),
              HasSubstr("Its queue becomes defualt, unchecked"));
}

}  // namespace
}  // namespace statefsck::test
