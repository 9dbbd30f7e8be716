// Drops the connection to ZooKeeper or the NameNode after each write in turn has taken effect.
#include <gmock/gmock.h>

#include <filesystem>

#include "formats/zookeeper/acl.h"
#include "tests/support/defects.h"
#include "tests/support/hdfs_cluster.h"
#include "tests/support/lock_assertions.h"
#include "tests/support/proxy.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

class LostResponseTester {
 public:
  LostResponseTester(TemporaryStore& store, DisconnectingProxy& proxy, int stride)
      : store_(store), proxy_(proxy), stride_(stride) {}

  void TestJournaledCommand(const ArgumentList& command) {
    const DirectorySnapshot original = store_.TakeSnapshot();
    const ArgumentList undo = {"undo", store_.GetTemporaryDirectory() / "journal", "--yes"};
    const auto expect_undone = [&](int write_number) {
      RunStatefsck(undo);
      ASSERT_EQ(store_.TakeSnapshot(), original) << command[0] << " " << write_number;
      std::filesystem::remove_all(store_.GetTemporaryDirectory() / "journal");
    };
    ASSERT_EQ(RunStatefsck(command).exit_code, 0);
    const std::string expected_listing = store_.Run("list").out;
    expect_undone(0);
    int write_number = 1;
    for (; RunWithDisconnect(command, write_number) && !testing::Test::HasFailure();
         write_number += stride_) {
      const Result retry_result = RunStatefsck(command);
      ASSERT_EQ(retry_result.exit_code, 0) << command[0] << " " << write_number << retry_result.err;
      ASSERT_EQ(store_.Run("list").out, expected_listing) << command[0] << " " << write_number;
      RunWithDisconnect(undo, write_number);
      expect_undone(write_number);
      RunWithDisconnect(command, write_number);
      expect_undone(write_number);
    }
    expect_undone(write_number);
    EXPECT_GT(write_number, 3);
  }

  // Calls `inspect_copy` with the destination before each copy is retried.
  void TestCopyCommand(const std::string& from, const std::string& parent,
                       const std::function<void(const std::string&)>& inspect_copy) {
    int write_number = 1;
    for (bool was_disconnected = true; was_disconnected && !testing::Test::HasFailure();
         write_number += stride_) {
      const ArgumentList copy = {"copy", from, fmt::format("{}/copy-{}", parent, write_number)};
      was_disconnected = RunWithDisconnect(copy, write_number);
      inspect_copy(copy[2]);
      const Result retry_result = RunStatefsck(copy);
      EXPECT_THAT(retry_result.exit_code, testing::AnyOf(0, 4)) << retry_result.err;
      EXPECT_EQ(RunStatefsck({"diff", from, copy[2]}).out, "No difference.\n")
          << write_number << retry_result.err;
    }
    EXPECT_GT(write_number, 4);
  }

 private:
  bool RunWithDisconnect(const ArgumentList& command, int write_number) {
    proxy_.DisconnectAtWrite(write_number);
    const Result result = RunStatefsck(command);
    EXPECT_THAT(result.exit_code, testing::AnyOf(0, 3)) << result.err;
    const bool was_disconnected = proxy_.HasDisconnected();
    proxy_.DisconnectAtWrite(0);
    return was_disconnected;
  }

  TemporaryStore& store_;
  DisconnectingProxy& proxy_;
  int stride_;
};

TEST(LostResponseTest, RetryAndUndoSucceedOnZooKeeper) {
  DisconnectingProxy proxy(GetSharedZooKeeper().GetHosts(), DisconnectingProxy::Protocol::kJute);
  TemporaryStore store(kZooKeeper);
  const TemporaryStore source_store(kZooKeeper);
  store.CopyToServer(source_store, proxy.GetHosts());
  LostResponseTester tester(store, proxy, 1);
  tester.TestJournaledCommand(ArgumentList{"prune", store.GetLocation(), "--keep", "2"} +
                              store.GetApplyOptions());
  ExpectConcurrentRunRefused(store);

  // Enough data for several requests, and a fencing ACL that the repair must temporarily remove.
  for (const char* scenario : {"killed", "failed"})
    store.Write(store.App(scenario), std::string(400000, '\x0f'));
  store.DeleteEntry("EpochNode");
  store.SetAcl("", zookeeper::EncodeAcl({{zookeeper::kRead | zookeeper::kWrite | zookeeper::kAdmin,
                                          "world", "anyone"}}));
  tester.TestJournaledCommand(
      ArgumentList{"repair", store.GetLocation(), "--max-loss", "live", "--now", "2027-01-31"} +
      store.GetApplyOptions());

  for (const char* scenario : {"killed", "failed"})
    source_store.Change<yarn::pb::App>(source_store.App(scenario), [](auto& app) {
      app.set_diagnostics(std::string(400000, 'x'));
    });
  int partial_copy_count = 0;
  tester.TestCopyCommand(
      source_store.GetLocation(), store.GetLocation() + "-copies", [&](const std::string& copy) {
        const Json report =
            RunStatefsck({"check", copy, "--format", "json"}).ParseJson()["stores"][0];
        if (report["verdict"] != "blocked") return;
        EXPECT_THAT(ListFindings(report), testing::Contains("unknown copy-unfinished"));
        ++partial_copy_count;
      });
  EXPECT_GT(partial_copy_count, 0);
}

TEST(LostResponseTest, RetryAndUndoSucceedOnHdfs) {
  HdfsCluster cluster;
  DisconnectingProxy proxy(cluster.GetInfo()["web"][0], DisconnectingProxy::Protocol::kHttp);
  TemporaryStore store;
  const TemporaryStore source_store;
  store.Write("EpochNode", "");
  cluster.LoadStore(store.GetLocation());
  store.SetLocation("webhdfs://" + proxy.GetHosts() + "/rmstore");
  LostResponseTester(store, proxy, IsFullRun() ? 1 : 4)
      .TestJournaledCommand(ArgumentList{"repair", store.GetLocation()} + store.GetApplyOptions());
  LostResponseTester(store, proxy, IsFullRun() ? 1 : 6)
      .TestJournaledCommand(ArgumentList{"prune", store.GetLocation(), "--keep", "6"} +
                            store.GetApplyOptions());
  ExpectConcurrentRunRefused(store);
  LostResponseTester(store, proxy, IsFullRun() ? 1 : 37)
      .TestCopyCommand(source_store.GetLocation(), "webhdfs://" + proxy.GetHosts(),
                       [](const std::string&) {});
}

}  // namespace
}  // namespace statefsck::test
