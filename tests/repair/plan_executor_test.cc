#include <gmock/gmock.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <filesystem>

#include "formats/plan/envelope.h"
#include "repair/journal/plan_file.h"
#include "scanners/io/file.h"
#include "tests/support/defects.h"
#include "tests/support/released_samples.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;

class CorruptEpochTest : public testing::Test {
 protected:
  CorruptEpochTest() {
    store_.Write("EpochNode", std::string(2, 0));
    store_.Remove(store_.App("succeeded"));
    damaged_ = store_.TakeSnapshot();
  }

  // Expects `exit_code`, one line on stderr and an unchanged store. Returns that line.
  std::string ExpectFailure(int exit_code, const ArgumentList& arguments) const {
    const DirectorySnapshot before = store_.TakeSnapshot();
    const Result result = RunStatefsck(arguments);
    EXPECT_EQ(result.exit_code, exit_code) << result.err;
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
    EXPECT_EQ(store_.TakeSnapshot(), before);
    return result.err;
  }

  ArgumentList BuildRepairCommand() const { return {"repair", store_.GetLocation()}; }
  ArgumentList BuildApplyCommand() const {
    return {"apply", plan_path_, "--yes", "--journal", journal_directory_};
  }
  ArgumentList Undo() const { return {"undo", journal_directory_, "--yes"}; }

  TemporaryStore store_;
  DirectorySnapshot damaged_;
  std::string plan_path_ = store_.GetTemporaryDirectory() / "plan.json";
  std::string journal_directory_ = store_.GetTemporaryDirectory() / "journal";
  std::string journal_file_ = journal_directory_ + "/0001-applied.journal";
};

TEST_F(CorruptEpochTest, RefusesWithoutConfirmation) {
  EXPECT_THAT(ExpectFailure(4, BuildRepairCommand() + ArgumentList{"--apply"}), HasSubstr("--yes"));
}

TEST_F(CorruptEpochTest, WritesOnlyAfterConfirmationOnTerminal) {
  for (const auto& [response, exit_code] : {std::pair("n", 4), {"y", 0}}) {
    const std::string command = fmt::format("{} repair {} --apply --journal {}", STATEFSCK_PROGRAM,
                                            store_.GetLocation(), journal_directory_);
    const Result result =
        RunProgram({"sh", "-c", R"(echo "$0" | script -qec "$1" /dev/null)", response, command},
                   {"HADOOP_CONF_DIR=", "YARN_CONF_DIR="});
    EXPECT_THAT(result.out, HasSubstr("[y/N]"));
    EXPECT_EQ(result.exit_code, exit_code);
  }
}

TEST_F(CorruptEpochTest, RefusesLossAboveMaxLoss) {
  EXPECT_THAT(ExpectFailure(4, BuildRepairCommand() + store_.GetApplyOptions() +
                                   ArgumentList{"--max-loss", "none"}),
              HasSubstr("--max-loss history"));
}

TEST_F(CorruptEpochTest, RefusesWhileStoreIsLocked) {
  const Descriptor root = OpenNamedDirectory(store_.GetFilePath(""));
  flock(*root, LOCK_EX);
  EXPECT_THAT(ExpectFailure(4, BuildRepairCommand() + store_.GetApplyOptions()),
              HasSubstr("another statefsck"));
}

TEST_F(CorruptEpochTest, RejectsJournalPlanAndOutputInsideStore) {
  ExpectFailure(3, BuildRepairCommand() + ArgumentList{"--apply", "--yes", "--journal",
                                                       store_.GetFilePath("journal")});
  ExpectFailure(3, BuildRepairCommand() + ArgumentList{"--plan-out", store_.GetFilePath("plan")});
  ExpectFailure(3, BuildRepairCommand() + ArgumentList{"--output", store_.GetFilePath("new")});
}

TEST_F(CorruptEpochTest, AppliesSavedPlanThatOnlyOwnerCanRead) {
  EXPECT_EQ(store_.Run("repair", {"--plan-out", plan_path_}).exit_code, 2);
  EXPECT_EQ(RunStatefsck(BuildApplyCommand()).exit_code, 0);
  EXPECT_EQ(store_.Run("check").exit_code, 0);
  EXPECT_THAT(RunStatefsck(BuildApplyCommand()).out, HasSubstr("already applied"));
  using std::filesystem::perms;
  for (const std::string& path : {plan_path_, journal_directory_, journal_file_}) {
    EXPECT_EQ(std::filesystem::status(path).permissions() & ~perms::owner_all, perms::none) << path;
  }
}

TEST_F(CorruptEpochTest, RefusesStalePlan) {
  store_.Run("repair", {"--plan-out", plan_path_});
  store_.DeleteEntry(store_.GetCanonicalPath(yarn::Kind::kToken, 2));
  EXPECT_THAT(ExpectFailure(4, BuildApplyCommand()), HasSubstr("changed since"));
}

TEST_F(CorruptEpochTest, RejectsCorruptOrEditedPlan) {
  store_.Run("repair", {"--plan-out", plan_path_});
  const std::string text = ReadFile(plan_path_);
  WriteFile(plan_path_, text.substr(0, text.size() / 2));
  EXPECT_THAT(ExpectFailure(3, BuildApplyCommand()), HasSubstr("damaged"));
  WriteFile(plan_path_, FlipBit(text, text.size() - 100));
  EXPECT_THAT(ExpectFailure(3, BuildApplyCommand()), HasSubstr("damaged"));
  Json edited = Json::parse(text);
  edited["steps"].erase(0);
  WriteFile(plan_path_, edited.dump());
  EXPECT_THAT(ExpectFailure(3, BuildApplyCommand()), HasSubstr("edited"));
}

TEST_F(CorruptEpochTest, UndoRejectsCorruptJournalAndPathTraversal) {
  store_.ApplyRepair();
  const std::string bytes = ReadFile(journal_file_);
  WriteFile(journal_file_, FlipBit(bytes, bytes.size() / 2));
  EXPECT_THAT(ExpectFailure(3, Undo()), HasSubstr("damaged"));
  Journal journal;
  ASSERT_EQ(DecodeEnvelope(bytes, "journal", journal), EnvelopeStatus::kIntact);
  journal.mutable_changes(0)->set_path("../outside");
  WriteFile(journal_file_, EncodeEnvelope("journal", journal));
  EXPECT_THAT(ExpectFailure(3, Undo()), HasSubstr("leads out"));
}

TEST_F(CorruptEpochTest, UndoRefusesToOverwriteNewerRecord) {
  store_.ApplyRepair();
  store_.ReplaceEntry(store_.App("succeeded"), store_.Read(store_.App("killed")));
  EXPECT_THAT(ExpectFailure(4, Undo()), HasSubstr("changed since"));
}

TEST(UndoTest, KeepsEpochAdvancedByDaemonStart) {
  for (const std::string& fixture : {kFiles, kLevelDb, kZooKeeper}) {
    const TemporaryStore store(fixture);
    store.Write("EpochNode", "");
    store.Write(store.App("succeeded"), "damage");
    store.ApplyRepair();
    store.Change<yarn::pb::Epoch>("EpochNode",
                                  [](auto& epoch) { epoch.set_next(epoch.next() + 1); });
    const std::string advanced = store.Read("EpochNode");
    EXPECT_THAT(store.Undo().out, HasSubstr("epoch has advanced")) << fixture;
    EXPECT_EQ(store.Read("EpochNode"), advanced);
    EXPECT_EQ(store.Read(store.App("succeeded")), "damage");
  }
}

TEST_F(CorruptEpochTest, UndoFindsDefaultJournalAndRevertsOneRunAtATime) {
  EXPECT_THAT(store_.Run("repair", {"--apply", "--yes"}).out,
              testing::ContainsRegex("statefsck undo .*/statefsck/"));
  const DirectorySnapshot repaired = store_.TakeSnapshot();
  store_.Run("repair", {"--apply", "--yes", "--kill", store_.GetAppId("running")});
  EXPECT_EQ(store_.Run("undo", {"--yes"}).exit_code, 0);
  EXPECT_EQ(store_.TakeSnapshot(), repaired);
  store_.Run("undo", {"--yes"});
  EXPECT_EQ(store_.TakeSnapshot(), damaged_);
  EXPECT_THAT(store_.Run("undo", {"--yes"}).out, HasSubstr("already undone"));
}

TEST_F(CorruptEpochTest, OutputWritesOnlyToNewDirectory) {
  EXPECT_EQ(store_.Run("repair", {"--output", store_.GetTemporaryDirectory() / "new"}).exit_code,
            0);
  EXPECT_EQ(store_.TakeSnapshot(), damaged_);
  EXPECT_EQ(RunStatefsck({"check", store_.GetTemporaryDirectory() / "new/FSRMStateRoot"}).exit_code,
            0);
  ExpectFailure(
      4, BuildRepairCommand() + ArgumentList{"--output", store_.GetTemporaryDirectory() / "new"});
}

TEST_F(CorruptEpochTest, KeepsOwnerModeAndAttributesWhenRootRepairsIt) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  RunProgram({"chown", "-R", "1234:4321", store_.GetLocation()});
  chmod(store_.GetFilePath("EpochNode").c_str(), 0640);
  const bool has_attribute =
      setxattr(store_.GetFilePath("EpochNode").c_str(), "user.note", "kept", 4, 0) == 0;
  store_.ApplyRepair();
  const DirectorySnapshot after = store_.TakeSnapshot();
  EXPECT_THAT(after, testing::Each(testing::Pair(testing::_, HasSubstr("uid: 1234 gid: 4321"))));
  EXPECT_THAT(after.at("FSRMStateRoot/EpochNode"),
              HasSubstr(fmt::format("mode: {}", S_IFREG | 0640)));
  EXPECT_EQ(after.at("FSRMStateRoot/EpochNode").find("kept") != std::string::npos, has_attribute);
}

// The first release wrote these files. Every later release must be able to apply them.
TEST(ReleasedFormatTest, AppliesResumesAndUndoesVersion1OnLocalTargets) {
  ExpectReleasedSampleWorks(TemporaryStore(kFiles), "1/directory");
  ExpectReleasedSampleWorks(TemporaryStore(kLevelDb), "1/leveldb");
  ExpectReleasedSampleWorks(TemporaryStore(kZooKeeper), "1/zookeeper-files");
}

TEST(ReleasedFormatTest, DecodesVersion1JournalAndPlan) {
  Journal journal;
  ASSERT_EQ(DecodeEnvelope(ReadFile(GetProjectPath("fixtures/formats/1/0001-applied.journal")),
                           "journal", journal),
            EnvelopeStatus::kIntact);
  ASSERT_EQ(journal.changes_size(), 1);
  EXPECT_EQ(journal.changes(0).path(), "EpochNode");
  EXPECT_EQ(journal.changes(0).before().data(), std::string(2, '\0'));
  const Plan plan = LoadPlan(GetProjectPath("fixtures/formats/1/plan.json"));
  ASSERT_EQ(plan.steps_size(), 1);
  EXPECT_EQ(plan.steps(0).result().data(), journal.changes(0).after().data());
}

}  // namespace
}  // namespace statefsck::test
