#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>

#include "tests/support/defects.h"
#include "tests/support/unprivileged_runner.h"

namespace statefsck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

TEST(CheckTest, ReportsNoFindingsForFixtures) {
  const Result result =
      RunStatefsck({"check", GetProjectPath("fixtures/yarn"), "--format", "json"});
  EXPECT_EQ(result.exit_code, 0);
  const Json stores = result.ParseJson()["stores"];
  EXPECT_EQ(stores.size(), 8);
  for (const Json& store : stores) EXPECT_THAT(ListFindings(store), IsEmpty()) << store["location"];
}

TEST(CheckTest, FindsEveryDefectInOnePass) {
  const TemporaryStore store;
  store.ReplaceEntry("EpochNode", {0, 0});
  store.ReplaceEntry(store.App("killed"), "");
  store.ReplaceEntry(store.GetCanonicalPath(yarn::Kind::kToken, 2), "\x0a");
  EXPECT_THAT(
      ListFindings(store.RunCheck()),
      ElementsAre("blocker epoch-corrupt", "blocker app-truncated", "blocker token-corrupt"));
  EXPECT_EQ(store.Run("check").exit_code, 2);
}

TEST(CheckTest, ReportsUserAndStateOfTruncatedApp) {
  const TemporaryStore store;
  store.ReplaceEntry(store.App("running"), store.Read(store.App("running")).substr(0, 300));
  const Json finding = store.RunCheck()["findings"][0];
  EXPECT_EQ(
      finding["message"],
      "\"clickstream sessionizer\" by etl in queue default, running. Truncated after 300 bytes.");
  EXPECT_EQ(finding["app"]["running"], true);
  EXPECT_EQ(finding["path"], store.App("running"));
}

TEST(CheckTest, PassesAStoreThatWasNeverStarted) {
  const TemporaryDirectory directory;
  std::filesystem::create_directories(directory / "FSRMStateRoot/RMAppRoot");
  EXPECT_EQ(RunStatefsck({"check", directory.GetPath()}).exit_code, 0);
}

TEST(CheckTest, EvaluatesForTheGivenRelease) {
  const TemporaryStore store;
  store.ReplaceEntry(store.GetCanonicalPath(yarn::Kind::kToken, 2), "");
  EXPECT_EQ(store.RunCheck()["verdict"], "blocked");
  EXPECT_EQ(store.RunCheck({"--hadoop", "3.3.6"})["verdict"], "degraded");
  EXPECT_THAT(ListFindings(TemporaryStore(kSplitZooKeeper).RunCheck({"--hadoop", "2.7"})),
              testing::Contains("loss split-tree-unseen"));
}

TEST(CheckTest, IgnoresMissingKeyOfExpiredTokens) {
  const TemporaryStore store;
  store.ReplaceEntry(store.GetCanonicalPath(yarn::Kind::kKey, 5),
                     store.Read(store.GetCanonicalPath(yarn::Kind::kKey, 4)).replace(0, 1, "\x05"));
  for (int id = 1; id <= 4; ++id) store.DeleteEntry(store.GetCanonicalPath(yarn::Kind::kKey, id));
  EXPECT_EQ(store.RunCheck()["verdict"], "degraded");
  EXPECT_EQ(store.RunCheck({"--now", "2300-01-01"})["verdict"], "healthy");
}

TEST(CheckTest, ReportsSymlinkAsUnknownWithoutFollowingIt) {
  const TemporaryStore store;
  std::filesystem::rename(store.GetFilePath(store.App("running")),
                          store.GetTemporaryDirectory() / "elsewhere");
  std::filesystem::create_symlink(store.GetTemporaryDirectory() / "elsewhere",
                                  store.GetFilePath(store.App("running")));
  EXPECT_THAT(ListFindings(store.RunCheck()), ElementsAre("unknown entry-link"));
  EXPECT_EQ(store.Run("check").exit_code, 3);
  EXPECT_EQ(store.Run("repair", store.GetApplyOptions()).exit_code, 4);
}

TEST(CheckTest, DoesNotBlockOnFifo) {
  const TemporaryStore store;
  ASSERT_EQ(mkfifo(store.GetFilePath("RMDTSecretManagerRoot/pipe").c_str(), 0640), 0);
  const DirectorySnapshot before = store.TakeSnapshot();
  EXPECT_THAT(ListFindings(store.RunCheck()), ElementsAre("blocker stray-fatal"));
  store.ApplyRepair();
  store.Undo();
  EXPECT_EQ(store.TakeSnapshot(), before);
}

TEST(CheckTest, DoesNotReadBeyondMaxRecordSize) {
  const TemporaryStore store;
  std::filesystem::resize_file(store.GetFilePath(store.App("killed")), size_t{8} << 30);
  const Result result = store.Run("check", {"--format", "json"});
  EXPECT_THAT(ListFindings(result.ParseJson()["stores"][0]),
              ElementsAre("unknown entry-too-large"));
  // A child's peak RSS includes that of its parent at exec, so a small process must be the parent.
  constexpr const char* kScript = R"(import resource, subprocess, sys
assert subprocess.run(sys.argv[1:], capture_output=True).returncode == 3
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss))";
  const Result measured = RunProgram(
      {"/usr/bin/python3", "-c", kScript, STATEFSCK_PROGRAM, "check", store.GetLocation()});
  ASSERT_EQ(measured.exit_code, 0) << measured.err;
  EXPECT_LT(std::stol(measured.out), 256 << 10);
}

TEST(CheckTest, ReportsUnreadableDirectoryAsUnknown) {
  const TemporaryStore store;
  const UnprivilegedRunner user;
  chmod(store.GetFilePath(GetParentPath(store.App("running"))).c_str(), 0);
  const Result result = user.RunStatefsck({"check", store.GetLocation(), "--format", "json"});
  EXPECT_THAT(ListFindings(result.ParseJson()["stores"][0]), ElementsAre("unknown entry-denied"));
  EXPECT_EQ(result.exit_code, 3);
  chmod(store.GetFilePath(GetParentPath(store.App("running"))).c_str(), 0755);
}

TEST(CheckTest, ReportsRecordReadableOnlyByRoot) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const TemporaryStore store;
  RunProgram({"chown", "-R", "1234:1234", store.GetLocation()});
  ASSERT_EQ(chown(store.GetFilePath("EpochNode").c_str(), 0, 0), 0);
  chmod(store.GetFilePath("EpochNode").c_str(), 0600);
  EXPECT_THAT(ListFindings(store.RunCheck()), ElementsAre("blocker entry-forbidden"));
  store.ApplyRepair({"--max-loss", "none"});
  EXPECT_THAT(store.TakeSnapshot()["FSRMStateRoot/EpochNode"], HasSubstr("uid: 1234"));
}

TEST(CheckTest, ReportsDirectoryWritableOnlyByRoot) {
  if (geteuid() != 0) GTEST_SKIP() << "needs root";
  const TemporaryStore store;
  RunProgram({"chown", "-R", "1234:1234", store.GetLocation()});
  ASSERT_EQ(chown(store.GetFilePath("RMDTSecretManagerRoot").c_str(), 0, 0), 0);
  chmod(store.GetFilePath("RMDTSecretManagerRoot").c_str(), 0755);
  EXPECT_THAT(ListFindings(store.RunCheck()), ElementsAre("loss folder-unwritable"));
  store.ApplyRepair({"--max-loss", "none"});
  EXPECT_THAT(store.TakeSnapshot()["FSRMStateRoot/RMDTSecretManagerRoot"], HasSubstr("uid: 1234"));
}

TEST(ReadOnlyCommandTest, ChangesNothingAndNeedsNoWritePermission) {
  const UnprivilegedRunner user;
  for (const std::string& fixture : {kFiles, kLevelDb, kZooKeeper}) {
    const TemporaryStore store(fixture);
    store.ReplaceEntry(store.App("killed"), "");
    RunProgram({"chmod", "-R", "a+rX,a-w", store.GetLocation()});
    const DirectorySnapshot before = store.TakeSnapshot();
    const std::vector<std::pair<ArgumentList, int>> commands = {
        {{"check"}, 2}, {{"repair"}, 2}, {{"list"}, 0}, {{"list", "--raw"}, 0}};
    for (const auto& [arguments, exit_code] : commands) {
      EXPECT_EQ(user.RunStatefsck(arguments + ArgumentList{store.GetLocation()}).exit_code,
                exit_code)
          << fixture << arguments[0];
      EXPECT_EQ(RunStatefsck(arguments + ArgumentList{store.GetLocation()}).exit_code, exit_code);
    }
    EXPECT_EQ(user.RunStatefsck({"show", store.GetLocation(), store.GetAppId("running")}).exit_code,
              0);
    EXPECT_EQ(store.TakeSnapshot(), before);
    RunProgram({"chmod", "-R", "u+w", store.GetLocation()});
  }
}

}  // namespace
}  // namespace statefsck::test
