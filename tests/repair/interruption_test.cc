// Injects SIGKILL, a power loss or ENOSPC at each write in turn of every command that writes.
#include <gmock/gmock.h>

#include <filesystem>

#include "repair/execution/local_copy.h"
#include "tests/support/defects.h"
#include "tests/support/large_store.h"
#include "tests/support/lock_assertions.h"

namespace statefsck::test {
namespace {

constexpr int kNoFailure = INT32_MAX;
constexpr const char* kPreload = "LD_PRELOAD=" STATEFSCK_FAILING_WRITES;

// The workload, the fixture and the failure mode.
using Interruption = std::tuple<std::string, std::string, std::string>;

class InterruptionTest : public testing::TestWithParam<Interruption> {
 protected:
  InterruptionTest() {
    if (workload_ == "repair") CorruptStore();
    if (workload_ == "bulk") {
      std::filesystem::remove_all(store_.GetLocation());
      WriteLargeStore({.apps = 36}, store_.GetLocation());
    }
    std::filesystem::create_directory(store_.GetTemporaryDirectory() / "limbo");
    original_ = store_.TakeSnapshot();
  }

  void CorruptStore() const {
    store_.Write("EpochNode", "");
    store_.Write(store_.App("succeeded"), "damage");
    if (store_.GetBackend() == Backend::kFileSystem) {
      store_.Remove(store_.Attempt("killed", 1));
      store_.Write(store_.Attempt("killed", 1) + "/inside", "a directory in the way");
      store_.DeleteEntry("ReservationSystemRoot");
    } else if (store_.GetBackend() == Backend::kZooKeeper) {
      WriteFile(store_.GetFilePath("log.fff"), "");
    }
  }

  Result RunWithFailure(const ArgumentList& arguments, int write_number = kNoFailure) const {
    return RunStatefsck(arguments, {kPreload, "ASAN_OPTIONS=verify_asan_link_order=0",
                                    fmt::format("STATEFSCK_FAIL_AT={}", write_number),
                                    "STATEFSCK_FAILURE=" + failure_,
                                    "STATEFSCK_LIMBO=" + store_.GetTemporaryDirectory() / "limbo"});
  }

  // Returns whether the failure injected at `write_number` interrupted the command.
  bool RunInterrupted(const ArgumentList& arguments, int write_number) const {
    const Result result = RunWithFailure(arguments, write_number);
    if (result.exit_code == 0) return false;
    EXPECT_EQ(result.exit_code, failure_ == "full" ? 3 : 128 + SIGKILL) << result.err;
    EXPECT_TRUE(failure_ != "full" ||
                result.err.find("No space left on device") != std::string::npos)
        << result.err;
    return true;
  }

  ArgumentList BuildCommand() const {
    if (workload_ == "repair")
      return ArgumentList{"repair", store_.GetLocation()} + store_.GetApplyOptions();
    return ArgumentList{"prune", store_.GetLocation(), "--keep", workload_ == "bulk" ? "1" : "6"} +
           store_.GetApplyOptions();
  }
  ArgumentList BuildUndoCommand() const {
    return {"undo", store_.GetTemporaryDirectory() / "journal", "--yes"};
  }
  std::string ListRecordsAsCsv() const { return store_.Run("list", {"--format", "csv"}).out; }

  // The hundreds of writes in a bulk run are similar, so the default run samples them.
  int GetStride() const { return workload_ == "bulk" && !IsFullRun() ? 23 : 1; }

  void ExpectUndone(int write_number) const {
    RunWithFailure(BuildUndoCommand());
    ASSERT_EQ(store_.TakeSnapshot(), original_) << "write " << write_number;
    std::filesystem::remove_all(store_.GetTemporaryDirectory() / "journal");
  }

  const std::string workload_ = std::get<0>(GetParam());
  TemporaryStore store_{std::get<1>(GetParam())};
  const std::string failure_ = std::get<2>(GetParam());
  DirectorySnapshot original_;
};

TEST_P(InterruptionTest, SameCommandResumesAndUndoRestores) {
  ASSERT_EQ(RunWithFailure(BuildCommand()).exit_code, 0);
  const std::string expected_listing = ListRecordsAsCsv();
  ExpectUndone(0);
  int write_number = 1;
  for (; !HasFailure() && RunInterrupted(BuildCommand(), write_number);
       write_number += GetStride()) {
    if (workload_ != "repair") {
      EXPECT_NE(store_.RunCheck()["verdict"], "blocked") << "write " << write_number;
    }
    ExpectUndone(write_number);
    RunInterrupted(BuildCommand(), write_number);
    const Result retry_result = RunWithFailure(BuildCommand());
    ASSERT_EQ(retry_result.exit_code, 0) << "write " << write_number << retry_result.err;
    ASSERT_EQ(ListRecordsAsCsv(), expected_listing) << "write " << write_number;
    ExpectUndone(write_number);
  }
  EXPECT_GT(write_number, 10);
}

TEST_P(InterruptionTest, SameCommandResumesInterruptedUndo) {
  int write_number = 1;
  for (bool is_interrupted = true; is_interrupted && !HasFailure(); write_number += GetStride()) {
    ASSERT_EQ(RunWithFailure(BuildCommand()).exit_code, 0);
    is_interrupted = RunInterrupted(BuildUndoCommand(), write_number);
    ExpectUndone(write_number);
  }
  EXPECT_GT(write_number, 5);
}

class InterruptedCopyTest : public InterruptionTest {};

TEST_P(InterruptedCopyTest, DestinationIsCompleteOrAbsentAndRetrySucceeds) {
  const std::string parent = store_.GetTemporaryDirectory() / "backups";
  const ArgumentList copy = {"copy", store_.GetLocation(), parent + "/today"};
  const int stride = store_.GetBackend() == Backend::kFileSystem && !IsFullRun() ? 7 : 1;
  int write_number = 1;
  for (bool is_interrupted = true; is_interrupted && !HasFailure(); write_number += stride) {
    is_interrupted = RunInterrupted(copy, write_number);
    if (is_interrupted && !std::filesystem::exists(copy[2])) {
      ASSERT_EQ(RunWithFailure(copy).exit_code, 0) << "write " << write_number;
    }
    EXPECT_EQ(RunStatefsck({"diff", copy[1], copy[2]}).out, "No difference.\n")
        << "write " << write_number;
    EXPECT_EQ(OpenLocalDirectory(parent).List().size(), 1) << "write " << write_number;
    std::filesystem::remove_all(parent);
  }
  EXPECT_GT(write_number, 5);
  EXPECT_EQ(store_.TakeSnapshot(), original_);
}

// The destination is the store's root, so its entries are moved in one by one.
TEST_P(InterruptedCopyTest, ExistingRootIsEmptyBlockedOrCompleteAndRetrySucceeds) {
  const std::string root =
      JoinPath(store_.GetTemporaryDirectory() / "backup",
               GetRootDirectoryName(store_.Open().GetKind(), store_.GetBackend()));
  const ArgumentList copy = {"copy", store_.GetLocation(), root};
  if (store_.GetBackend() == Backend::kFileSystem) {
    std::filesystem::remove_all(store_.GetLocation());
    WriteLargeStore({.apps = 1}, store_.GetLocation());
  }
  int write_number = 1;
  for (bool is_interrupted = true; is_interrupted && !HasFailure(); ++write_number) {
    SCOPED_TRACE(write_number);
    std::filesystem::create_directories(root);
    is_interrupted = RunInterrupted(copy, write_number);
    if (const Result checked = RunStatefsck({"check", root});
        checked.exit_code >= 2 || checked.out.contains("never started")) {
      ASSERT_EQ(RunWithFailure(copy).exit_code, 0);
    }
    EXPECT_EQ(RunStatefsck({"diff", copy[1], root, "--exit-code"}).exit_code, 0);
    EXPECT_EQ(RunWithFailure(copy).exit_code, 4);
    std::filesystem::remove_all(root);
  }
  EXPECT_GT(write_number, 5);
}

const auto kBackends = testing::Values(kFiles, kLevelDb, kZooKeeper);
const auto kFailures = testing::Values("kill", "power", "full");
INSTANTIATE_TEST_SUITE_P(Few, InterruptionTest,
                         testing::Combine(testing::Values("repair", "prune"), kBackends,
                                          kFailures));
INSTANTIATE_TEST_SUITE_P(Many, InterruptionTest,
                         testing::Combine(testing::Values("bulk"), testing::Values(kFiles),
                                          kFailures));
INSTANTIATE_TEST_SUITE_P(, InterruptedCopyTest,
                         testing::Combine(testing::Values("copy"), kBackends, kFailures));

TEST(StoreLockTest, RefusesSecondWriter) {
  for (const std::string& fixture : {kFiles, kLevelDb, kZooKeeper})
    ExpectConcurrentRunRefused(TemporaryStore(fixture));
}

TEST(StoreLockTest, RefusesWhenLockingFails) {
  const TemporaryStore store;
  const DirectorySnapshot before = store.TakeSnapshot();
  const Result result = RunStatefsck(
      ArgumentList{"prune", store.GetLocation(), "--keep", "0"} + store.GetApplyOptions(),
      {kPreload, "ASAN_OPTIONS=verify_asan_link_order=0", "STATEFSCK_FAIL_AT=0",
       "STATEFSCK_FAILURE=nolock", "STATEFSCK_LIMBO="});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_THAT(result.err, testing::HasSubstr("No locks available"));
  EXPECT_EQ(store.TakeSnapshot(), before);
}

TEST(ConcurrentDaemonStartTest, DetectsEpochChangeAndAbortsBeforeFirstStoreWrite) {
  // The first write is to the journal, and the hundredth to the store.
  for (const int write_number : {1, 100}) {
    const TemporaryStore store;
    std::filesystem::remove_all(store.GetLocation());
    WriteLargeStore({.apps = 600}, store.GetLocation());
    const std::string apps = store.Run("list", {"--keep", "0"}).out;
    WriteFile(store.GetTemporaryDirectory() / "epoch", "\x08\x63");
    const Result result = RunStatefsck(
        ArgumentList{"prune", store.GetLocation(), "--keep", "0"} + store.GetApplyOptions(),
        {kPreload, "ASAN_OPTIONS=verify_asan_link_order=0",
         fmt::format("STATEFSCK_FAIL_AT={}", write_number), "STATEFSCK_FAILURE=swap",
         "STATEFSCK_LIMBO=", "STATEFSCK_SWAP_FROM=" + store.GetTemporaryDirectory() / "epoch",
         "STATEFSCK_SWAP_TO=" + store.GetFilePath("EpochNode")});
    EXPECT_EQ(result.exit_code, write_number == 1 ? 4 : 3) << write_number;
    EXPECT_THAT(result.err, testing::ContainsRegex("the epoch .*moved"));
    EXPECT_THAT(ListFindings(store.RunCheck()),
                testing::Not(testing::Contains("notice run-unfinished")));
    EXPECT_EQ(store.Run("list", {"--keep", "0"}).out == apps, write_number == 1);
  }
}

TEST(SigintTest, StopsBetweenAppsAndPrintsHowToResume) {
  const TemporaryStore store;
  std::filesystem::remove_all(store.GetLocation());
  WriteLargeStore({.apps = 600}, store.GetLocation());
  const ArgumentList prune =
      ArgumentList{"prune", store.GetLocation(), "--keep", "0"} + store.GetApplyOptions();
  const Result result = RunStatefsck(
      prune, {kPreload, "ASAN_OPTIONS=verify_asan_link_order=0", "STATEFSCK_FAIL_AT=100",
              "STATEFSCK_FAILURE=interrupt", "STATEFSCK_LIMBO="});
  EXPECT_EQ(result.exit_code, 128 + SIGINT);
  EXPECT_THAT(result.err, testing::ContainsRegex("interrupted after .* run the command again"));
  EXPECT_THAT(ListFindings(store.RunCheck()), testing::ElementsAre("notice run-unfinished"));
  EXPECT_THAT(store.Run("list", {"--keep", "0"}).out, testing::HasSubstr("FINISHED"));
  EXPECT_EQ(RunStatefsck(prune).exit_code, 0);
  EXPECT_EQ(store.Run("list", {"--keep", "0"}).out, "");
}

}  // namespace
}  // namespace statefsck::test
