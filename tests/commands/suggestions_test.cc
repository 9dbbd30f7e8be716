// Each printed command is run as printed.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;

TEST(SuggestionsTest, ApplyAndUndoKeepJournalAndConfiguration) {
  const TemporaryStore store;
  store.Write("EpochNode", "damage");
  const DirectorySnapshot damaged = store.TakeSnapshot();
  const std::string journal = store.GetTemporaryDirectory() / "my journal";
  WriteSiteXml(store.GetTemporaryDirectory() / "my conf/core-site.xml", {});
  const ArgumentList options = {"--journal", journal, "--conf",
                                store.GetTemporaryDirectory() / "my conf", "--yes"};
  for (const ArgumentList& plan_options :
       {ArgumentList(), ArgumentList{"--plan-out", store.GetTemporaryDirectory() / "my plan"}}) {
    const Result planned = store.Run("repair", options + plan_options);
    const Result applied = RunPrintedCommand(planned.out, "  statefsck ");
    ASSERT_EQ(applied.exit_code, 0) << applied.err;
    EXPECT_THAT(applied.out, HasSubstr(fmt::format("undo '{}' --conf '{}'", journal, options[3])));
    EXPECT_EQ(RunPrintedCommand(applied.out, "statefsck undo", " --yes").exit_code, 0);
    EXPECT_EQ(store.TakeSnapshot(), damaged);
  }
}

TEST(SuggestionsTest, RefusedApplyKeepsJournal) {
  const TemporaryStore store;
  store.DeleteEntry("RMAppRoot");
  store.Run("repair", {"--plan-out", store.GetTemporaryDirectory() / "plan"});
  const Result refused = RunStatefsck({"apply", store.GetTemporaryDirectory() / "plan", "--yes",
                                       "--journal", store.GetTemporaryDirectory() / "journal"});
  ASSERT_EQ(refused.exit_code, 4);
  EXPECT_EQ(RunPrintedCommand(refused.err, "statefsck apply").exit_code, 0);
  EXPECT_TRUE(
      std::filesystem::exists(store.GetTemporaryDirectory() / "journal/0001-applied.journal"));
}

TEST(SuggestionsTest, AppQueueComesBeforeMaxLossLive) {
  const TemporaryStore store;
  store.Write(store.App("running"), "");
  const Result refused = store.Run("repair", store.GetApplyOptions());
  for (std::string output : {store.Run("repair").out, refused.err}) {
    output.erase(0, output.find("statefsck repair"));
    EXPECT_LT(output.find("--app-queue " + store.GetAppId("running")),
              output.find("--max-loss live"));
    EXPECT_THAT(output, HasSubstr("--max-loss live"));
  }
  std::string output = refused.err;
  output.replace(output.find("=NAME"), 5, "=default");
  EXPECT_EQ(RunPrintedCommand(output, "statefsck repair").exit_code, 0);
  EXPECT_EQ(store.FindListedApp("running")["state"], "RUNNING");
}

}  // namespace
}  // namespace statefsck::test
