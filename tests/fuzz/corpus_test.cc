#include <gmock/gmock.h>
#include <google/protobuf/stubs/logging.h>

#include "scanners/discovery/storage_candidate.h"
#include "tests/fuzz/targets.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace statefsck::test {
namespace {

// A target aborts if it finds a fault.
TEST(FuzzCorpusTest, PassesEveryTarget) {
  const google::protobuf::LogSilencer silencer;  // Most inputs are invalid messages.
  const TemporaryDirectory directory;
  ASSERT_EQ(RunProgram({"tar", "-xf", GetProjectPath("tests/fuzz/corpus.tar.xz"), "-C",
                        directory.GetPath()})
                .exit_code,
            0);
  for (const auto& [name, target] : ListFuzzTargets()) {
    const SourceDirectory context = OpenLocalDirectory(directory / name);
    EXPECT_GT(context.List().size(), 20) << name;
    for (const Child& input : context.List()) target(context.Read(input.name).data());
  }
}

}  // namespace
}  // namespace statefsck::test
