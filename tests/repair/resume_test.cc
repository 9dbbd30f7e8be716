// Only the command that started a run may resume it.
#include <gmock/gmock.h>

#include <filesystem>

#include "formats/plan/envelope.h"
#include "tests/support/large_store.h"
#include "tests/support/temporary_store.h"

namespace statefsck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class ResumeTest : public testing::Test {
 protected:
  ResumeTest() {
    std::filesystem::remove_all(store_.GetLocation());
    apps_ = WriteLargeStore({.apps = 600}, store_.GetLocation());
    original_ = store_.TakeSnapshot();
  }

  ArgumentList BuildPruneCommand(const ArgumentList& selectors) const {
    return ArgumentList{"prune", store_.GetLocation()} + selectors + store_.GetApplyOptions();
  }

  // Makes the 100th write raise SIGINT.
  static ArgumentList GetInterruptEnvironment() {
    return {std::string("LD_PRELOAD=") + STATEFSCK_FAILING_WRITES,
            "ASAN_OPTIONS=verify_asan_link_order=0", "STATEFSCK_FAIL_AT=100",
            "STATEFSCK_FAILURE=interrupt", "STATEFSCK_LIMBO="};
  }

  static void InterruptCommand(const ArgumentList& command) {
    ASSERT_EQ(RunStatefsck(command, GetInterruptEnvironment()).exit_code, 128 + SIGINT);
  }

  Result ExpectRefused(const ArgumentList& command) const {
    const DirectorySnapshot before = store_.TakeSnapshot();
    Result result = RunStatefsck(command);
    EXPECT_EQ(result.exit_code, 4) << testing::PrintToString(command);
    EXPECT_THAT(result.err, HasSubstr("unfinished run"));
    EXPECT_EQ(store_.TakeSnapshot(), before);
    return result;
  }

  size_t CountFinishedApps() const {
    return store_.Run("list", {"--keep", "0", "--format", "json"}).ParseJson()["records"].size();
  }

  TemporaryStore store_;
  std::vector<GeneratedApp> apps_;
  DirectorySnapshot original_;
};

TEST_F(ResumeTest, OtherCommandsRefuseAndPrintCommandThatFinishes) {
  const std::string plan = store_.GetTemporaryDirectory() / "plan.json";
  ASSERT_EQ(store_.Run("prune", {"--keep", "500", "--plan-out", plan}).exit_code, 0);
  InterruptCommand(BuildPruneCommand({"--keep", "10"}));
  ExpectRefused(ArgumentList{"repair", store_.GetLocation()} + store_.GetApplyOptions());
  ExpectRefused({"apply", plan, "--yes", "--journal", store_.GetTemporaryDirectory() / "journal"});
  ExpectRefused({"prune", store_.GetLocation(), "--keep", "500", "--apply", "--yes"});
  const Result refused = ExpectRefused(BuildPruneCommand({"--keep", "500"}));
  EXPECT_EQ(RunPrintedCommand(refused.err, "statefsck prune").exit_code, 0);
  EXPECT_EQ(CountFinishedApps(), 10);
  EXPECT_THAT(ListFindings(store_.RunCheck()), testing::IsEmpty());
}

TEST_F(ResumeTest, CheckAndDryRunsReportTheRunAndPrintCommandThatUndoes) {
  InterruptCommand(BuildPruneCommand({"--keep", "10"}));
  for (const char* subcommand : {"check", "repair", "prune"})
    EXPECT_THAT(ListFindings(store_.RunJsonReport(subcommand)),
                ElementsAre("notice run-unfinished"))
        << subcommand;
  EXPECT_EQ(RunPrintedCommand(store_.Run("check").out, "statefsck undo", " --yes").exit_code, 0);
  EXPECT_EQ(store_.TakeSnapshot(), original_);
  EXPECT_THAT(ListFindings(store_.RunCheck()), testing::IsEmpty());
}

TEST_F(ResumeTest, UndoOfAnEarlierRunIsRefused) {
  const std::string earlier_journal = store_.GetTemporaryDirectory() / "earlier";
  ASSERT_EQ(store_.Run("prune", {"--keep", "500", "--apply", "--yes", "--journal", earlier_journal})
                .exit_code,
            0);
  InterruptCommand(BuildPruneCommand({"--keep", "10"}));
  ExpectRefused({"undo", earlier_journal, "--yes"});
  EXPECT_THAT(store_.Run("copy", {store_.GetTemporaryDirectory() / "backup"}).out,
              HasSubstr("run-unfinished"));
  EXPECT_EQ(store_.Undo().exit_code, 0);
  EXPECT_EQ(RunStatefsck({"undo", earlier_journal, "--yes"}).exit_code, 0);
  EXPECT_EQ(store_.TakeSnapshot(), original_);
}

TEST_F(ResumeTest, PrintedCommandReadsTheSavedStandardInput) {
  const std::string file = store_.GetTemporaryDirectory() / "ids";
  WriteFile(file, store_.Run("list", {"--keep", "10"}).out);
  const ArgumentList redirect = {
      "sh", "-c",  R"(exec "$@" <"$0")",
      file, "env", "XDG_STATE_HOME=" + store_.GetTemporaryDirectory() / "state"};
  ASSERT_EQ(RunProgram(redirect + GetInterruptEnvironment() + ArgumentList{STATEFSCK_PROGRAM} +
                       BuildPruneCommand({"--ids-from", "-"}))
                .exit_code,
            128 + SIGINT);
  std::filesystem::remove(file);
  const Result refused = ExpectRefused(BuildPruneCommand({"--ids-from", "-"}));
  EXPECT_EQ(RunPrintedCommand(refused.err, "statefsck prune").exit_code, 0);
  EXPECT_EQ(CountFinishedApps(), 10);
}

TEST_F(ResumeTest, WarnsIfTheJournalCannotBeLinked) {
  const Result result =
      RunStatefsck(BuildPruneCommand({"--keep", "500"}), {"XDG_STATE_HOME=/dev/null"});
  EXPECT_EQ(result.exit_code, 0);
  EXPECT_THAT(result.err, HasSubstr("only a command with the same --journal"));
}

TEST_F(ResumeTest, IdFileIsComparedByContent) {
  std::string ids;
  for (const GeneratedApp& app : apps_) ids += app.id + "\n";
  const std::string file = store_.GetTemporaryDirectory() / "ids";
  WriteFile(file, ids);
  InterruptCommand(BuildPruneCommand({"--ids-from", file}));
  WriteFile(file, apps_.back().id);
  ExpectRefused(BuildPruneCommand({"--ids-from", file}));
  WriteFile(file + ".copy", ids);
  EXPECT_EQ(
      RunStatefsck(BuildPruneCommand({"--ids-from", file + ".copy", "--format", "json"})).exit_code,
      0);
  EXPECT_EQ(CountFinishedApps(), 0);
}

TEST_F(ResumeTest, JournalWithoutCommandIsResumedOnlyByCommandThatCoversIt) {
  InterruptCommand(BuildPruneCommand({"--keep", "10"}));
  const std::string file = store_.GetTemporaryDirectory() / "journal/0001-applying.journal";
  Journal journal;
  ASSERT_EQ(DecodeEnvelope(ReadFile(file), "journal", journal), EnvelopeStatus::kIntact);
  journal.clear_command();
  WriteFile(file, EncodeEnvelope("journal", journal));
  ExpectRefused(BuildPruneCommand({"--keep", "11"}));
  ExpectRefused(ArgumentList{"repair", store_.GetLocation()} + store_.GetApplyOptions());
  EXPECT_EQ(RunStatefsck(BuildPruneCommand({"--keep", "10"})).exit_code, 0);
  EXPECT_EQ(CountFinishedApps(), 10);
}

TEST_F(ResumeTest, RefusalAfterResumedWritesIsNotExitCode4) {
  for (const GeneratedApp& app : apps_) {
    if (app.finished != 0) store_.Write(fmt::format("RMAppRoot/{0}/{0}", app.id), "damage");
  }
  const ArgumentList repair =
      ArgumentList{"repair", store_.GetLocation(), "--no-rebuild", "--max-loss", "live"} +
      store_.GetApplyOptions();
  InterruptCommand(repair);
  // A link makes the store's content unknown, so the plan that follows the resumed run is refused.
  std::filesystem::create_symlink("/nonexistent",
                                  store_.GetFilePath("RMAppRoot/application_1_0001"));
  const DirectorySnapshot before = store_.TakeSnapshot();
  const Result result = RunStatefsck(repair);
  EXPECT_NE(store_.TakeSnapshot(), before);
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, HasSubstr("the interrupted run is finished"));
}

}  // namespace
}  // namespace statefsck::test
