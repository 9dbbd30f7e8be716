// Fails each read in turn during every writing command, on a real ZooKeeper and a real HDFS.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"
#include "tests/support/hdfs_cluster.h"
#include "tests/support/large_store.h"
#include "tests/support/read_fault_proxy.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

// A damaged store of a few apps behind a ReadFaultProxy.
class ReadFailureTest : public testing::TestWithParam<std::tuple<Backend, ReadFault>> {
 protected:
  static void TearDownTestSuite() { cluster.reset(); }

  ReadFailureTest() {
    std::filesystem::remove_all(source_.GetLocation());
    WriteLargeStore({.backend = source_.GetBackend(), .apps = 3}, source_.GetLocation());
    source_.ReplaceEntry("EpochNode", "damage");
    SetWebHdfsTimeout(kDefaultTimeoutMs);
    if (on_hdfs_) {
      if (!cluster) cluster.emplace();
      proxy_.emplace(cluster->GetInfo()["web"][0], DisconnectingProxy::Protocol::kHttp);
      cluster->LoadStore(source_.GetLocation());
      store_.SetLocation("webhdfs://" + proxy_->GetHosts() + "/rmstore");
    } else {
      proxy_.emplace(zookeeper_.emplace(ZooKeeperServer::StartOptions()).GetHosts(),
                     DisconnectingProxy::Protocol::kJute);
      store_.CopyToServer(source_, proxy_->GetHosts());
    }
    original_ = store_.TakeSnapshot();
  }

  void SetWebHdfsTimeout(int timeout_ms) const {
    WriteSiteXml(store_.GetTemporaryDirectory() / "conf/hdfs-site.xml",
                 {{"dfs.webhdfs.socket.read-timeout", std::to_string(timeout_ms)}});
  }

  Result RunCommand(const ArgumentList& command) const {
    return RunStatefsck(command + ArgumentList{"--conf", store_.GetTemporaryDirectory() / "conf"});
  }

  // A timeout or an HTTP retry takes up to seconds, so the default run samples those more sparsely.
  int GetStride() const {
    if (IsFullRun()) return 1;
    if (on_hdfs_) return fault_ == ReadFault::kDenied ? 7 : 29;
    return fault_ == ReadFault::kTimeout ? 19 : 7;
  }

  // Calls `prepare`, runs `command` with one failing read, and passes the result to `verify`; then
  // the same for the next read, until a run has no more reads. Returns the number of failed runs.
  int FailEachRead(const std::function<ArgumentList()>& prepare,
                   const std::function<void(const Result&)>& verify, int stride = 0) {
    int failure_count = 0;
    bool was_injected = true;
    for (int read_number = 1; was_injected && !HasFailure();
         read_number += stride > 0 ? stride : GetStride()) {
      const ArgumentList command = prepare();
      const DirectorySnapshot before = store_.TakeSnapshot();
      if (fault_ == ReadFault::kTimeout) SetWebHdfsTimeout(ReadFaultProxy::kShortTimeoutMs);
      proxy_->ArmFault(read_number, fault_);
      const Result result = RunCommand(command);
      was_injected = proxy_->DisarmFault();
      SetWebHdfsTimeout(kDefaultTimeoutMs);
      SCOPED_TRACE(fmt::format("{} with read {} failing: {}", command[0], read_number, result.err));
      EXPECT_THAT(result.exit_code, testing::AnyOf(0, 3, 4));
      EXPECT_THAT(result.err, testing::Not(testing::ContainsRegex("has changed|epoch .*moved")));
      if (result.exit_code == 4) {
        EXPECT_EQ(store_.TakeSnapshot(), before);
      }
      if (result.exit_code != 0) ++failure_count;
      verify(result);
    }
    return failure_count;
  }

  void ExpectUndoRestoresOriginal() const {
    RunCommand(undo_);
    ASSERT_EQ(store_.TakeSnapshot(), original_);
    std::filesystem::remove_all(store_.GetTemporaryDirectory() / "journal");
  }

  // A rebuilt epoch depends on its znode's version, so compare the verdict instead of the epoch.
  std::string ListRecords() const {
    return store_.Run("list", {"--kind", "app,attempt,key,token,version,sequence"}).out +
           store_.RunCheck()["verdict"].get<std::string>();
  }

  void TestJournaledCommand(const ArgumentList& command) {
    ASSERT_THAT(RunCommand(command).exit_code, 0);
    const std::string expected_records = ListRecords();
    ASSERT_NE(store_.TakeSnapshot(), original_);
    ExpectUndoRestoresOriginal();
    const auto verify = [&](const Result& result) {
      if (result.exit_code != 0) {
        EXPECT_EQ(RunCommand(command).exit_code, 0);
      }
      EXPECT_EQ(ListRecords(), expected_records);
      ExpectUndoRestoresOriginal();
    };
    EXPECT_GT(FailEachRead([&] { return command; }, verify), 0);
  }

  static void ExpectNoDifference(const std::string& first, const std::string& second) {
    EXPECT_EQ(RunStatefsck({"diff", first, second}).out, "No difference.\n");
  }

  static constexpr int kDefaultTimeoutMs = 60'000;
  static inline std::optional<HdfsCluster> cluster;
  const bool on_hdfs_ = std::get<0>(GetParam()) == Backend::kFileSystem;
  const ReadFault fault_ = std::get<1>(GetParam());
  const TemporaryStore source_{on_hdfs_ ? kFiles : kZooKeeper};
  TemporaryStore store_{source_.GetFixture()};
  const ArgumentList undo_ = {"undo", store_.GetTemporaryDirectory() / "journal", "--yes"};
  std::optional<ZooKeeperServer> zookeeper_;
  std::optional<ReadFaultProxy> proxy_;
  DirectorySnapshot original_;
};

TEST_P(ReadFailureTest, RepairDestroysNothing) {
  TestJournaledCommand(ArgumentList{"repair", store_.GetLocation()} + store_.GetApplyOptions());
}

TEST_P(ReadFailureTest, PruneDestroysNothing) {
  TestJournaledCommand(ArgumentList{"prune", store_.GetLocation(), "--keep", "0"} +
                       store_.GetApplyOptions());
}

TEST_P(ReadFailureTest, ApplyDestroysNothing) {
  const std::string plan = store_.GetTemporaryDirectory() / "plan.json";
  ASSERT_EQ(store_.Run("repair", {"--plan-out", plan}).exit_code, 2);
  TestJournaledCommand(
      {"apply", plan, "--yes", "--journal", store_.GetTemporaryDirectory() / "journal"});
}

TEST_P(ReadFailureTest, UndoDestroysNothing) {
  const auto prepare = [&] {
    EXPECT_EQ(store_.Run("prune", store_.GetApplyOptions() + ArgumentList{"--keep", "0"}).exit_code,
              0);
    return undo_;
  };
  const auto verify = [&](const Result& result) {
    if (result.exit_code == 0) {
      EXPECT_EQ(store_.TakeSnapshot(), original_);
    }
    ExpectUndoRestoresOriginal();
  };
  EXPECT_GT(FailEachRead(prepare, verify), 0);
}

TEST_P(ReadFailureTest, CopyNeverChangesAnExistingStore) {
  const TemporaryStore other(source_.GetFixture());
  const auto verify = [&](const Result& result) {
    EXPECT_NE(result.exit_code, 0);
    EXPECT_EQ(store_.TakeSnapshot(), original_);
  };
  FailEachRead([&] { return ArgumentList{"copy", other.GetLocation(), store_.GetLocation()}; },
               verify, 1);
}

TEST_P(ReadFailureTest, CopyToServerIsFinishedByTheSameCommand) {
  ArgumentList command;
  int copy_count = 0;
  const auto prepare = [&] {
    return command = {"copy", source_.GetLocation(),
                      fmt::format("{}-{}-{}", store_.GetLocation(), std::to_underlying(fault_),
                                  ++copy_count)};
  };
  const auto verify = [&](const Result& result) {
    if (result.exit_code != 0) RunCommand(command);
    ExpectNoDifference(command[1], command[2]);
  };
  EXPECT_GT(FailEachRead(prepare, verify), 0);
}

TEST_P(ReadFailureTest, NewLocalStoreIsCompleteOrAbsent) {
  const std::string destination = store_.GetTemporaryDirectory() / "new";
  const std::string repaired = store_.GetTemporaryDirectory() / "repaired";
  ASSERT_EQ(store_.Run("repair", {"--output", repaired}).exit_code, 0);
  for (const auto& [command, expected] :
       {std::pair(ArgumentList{"copy", store_.GetLocation(), destination}, store_.GetLocation()),
        {{"repair", store_.GetLocation(), "--output", destination}, repaired}}) {
    const auto verify = [&](const Result& result) {
      EXPECT_EQ(std::filesystem::exists(destination), result.exit_code == 0);
      if (result.exit_code == 0) ExpectNoDifference(expected, destination);
      std::filesystem::remove_all(destination);
    };
    EXPECT_GT(FailEachRead([&] { return command; }, verify), 0);
  }
}

std::string FormatTestName(const testing::TestParamInfo<ReadFailureTest::ParamType>& test) {
  constexpr std::array kFaultNames = {"Denied", "Timeout", "Disconnect"};
  const auto [backend, fault] = test.param;
  return fmt::format("{}{}", backend == Backend::kZooKeeper ? "ZooKeeper" : "Hdfs",
                     kFaultNames.at(std::to_underlying(fault)));
}

INSTANTIATE_TEST_SUITE_P(, ReadFailureTest,
                         testing::Combine(testing::Values(Backend::kZooKeeper,
                                                          Backend::kFileSystem),
                                          testing::Values(ReadFault::kDenied, ReadFault::kTimeout,
                                                          ReadFault::kDisconnect)),
                         FormatTestName);

}  // namespace
}  // namespace statefsck::test
