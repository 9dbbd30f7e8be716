#include <gmock/gmock.h>

#include "tests/support/defects.h"
#include "tests/support/large_store.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

Result RunInBash(const std::string& script, const ArgumentList& arguments = {}) {
  return RunProgram(ArgumentList{"bash", "-c", script, STATEFSCK_PROGRAM} + arguments,
                    {"YARN_CONF_DIR=", "HADOOP_CONF_DIR=", "NO_COLOR="});
}

TEST(HelpTest, HelpAndManPageHaveExamplesForEveryCommand) {
  const Result page = RunInBash(R"("$0" man | groff -man -ww -Tascii -P-cbou -rLL=200n)");
  EXPECT_EQ(page.err, "");
  for (const std::string command : {"check", "repair", "prune", "apply", "undo", "list", "show",
                                    "stats", "timeline", "diff", "copy", "explain"}) {
    EXPECT_THAT(RunStatefsck({command, "--help"}).out,
                HasSubstr("Examples:\n  statefsck " + command));
    EXPECT_THAT(page.out, HasSubstr("  statefsck " + command + " "));
  }
}

TEST(CompletionTest, OffersCommandsOptionsAndValues) {
  const auto get_completions = [](const ArgumentList& command_arguments) {
    return RunInBash(
               R"(source <("$0" completion bash); COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _statefsck; echo -n "${COMPREPLY[*]}")",
               ArgumentList{"statefsck"} + command_arguments)
        .out;
  };
  EXPECT_EQ(get_completions({"pr"}), "prune");
  EXPECT_EQ(get_completions({"prune", "/x", "--ke"}), "--keep");
  EXPECT_EQ(get_completions({"check", "--format", "j"}), "json junit");
  EXPECT_EQ(get_completions({"explain", "epoch-c"}), "epoch-corrupt");
  EXPECT_EQ(get_completions({"check", "--conf", ""}), "");
}

TEST(ColorTest, ColorizesOnlyOnTerminal) {
  const TemporaryStore store;
  const std::string on_terminal = R"(script -qec "$0 check $1" /dev/null)";
  EXPECT_THAT(RunInBash(on_terminal, {store.GetLocation()}).out, HasSubstr("\x1b[1;32mHEALTHY"));
  EXPECT_THAT(RunInBash("NO_COLOR=1 " + on_terminal, {store.GetLocation()}).out,
              testing::AllOf(HasSubstr("HEALTHY"), Not(HasSubstr("\x1b"))));
  EXPECT_THAT(store.Run("check").out, testing::StartsWith("HEALTHY"));
}

TEST(OutputTest, IgnoresClosedPipeAndFailsOnFullDisk) {
  const TemporaryDirectory directory;
  WriteLargeStore({.backend = Backend::kLevelDb, .apps = 2000}, directory.GetPath());
  const Result closed =
      RunInBash(R"(trap '' PIPE; "$0" list "$1" | head -c 4)", {directory.GetPath()});
  EXPECT_EQ(closed.out + closed.err, "KIND");
  for (const char* format : {"text", "json", "csv"})
    EXPECT_EQ(RunInBash(R"("$0" list "$1" --format "$2" >/dev/full)", {directory.GetPath(), format})
                  .exit_code,
              3)
        << format;
}

}  // namespace
}  // namespace statefsck::test
