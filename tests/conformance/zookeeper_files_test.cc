// ZooKeeper's files as real servers write and read them.
#include <gmock/gmock.h>
#include <zookeeper/zookeeper.h>

#include <filesystem>
#include <random>
#include <thread>

#include "formats/zookeeper/snapshot.h"
#include "tests/support/defects.h"
#include "tests/support/oracle.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;

// Omits /zookeeper, which the server populates in memory.
Json ListRawZnodes(const std::string& location) {
  const Result result = RunStatefsck({"list", "--raw", location, "--format", "json"});
  if (result.exit_code != 0) throw Error("{}", result.err);
  const Json document = result.ParseJson();
  Json rows = Json::array();
  for (const Json& row : document["records"]) {
    if (!row["path"].get<std::string>().starts_with("/zookeeper")) rows.push_back(row);
  }
  return rows;
}

// Connects ZooKeeper's C client. Requests are queued until the connection is established.
auto ConnectClient(const ZooKeeperServer& server) {
  zoo_set_debug_level(static_cast<ZooLogLevel>(0));
  return std::unique_ptr<zhandle_t, decltype(&zookeeper_close)>(
      zookeeper_init(server.GetHosts().c_str(), nullptr, 30'000, nullptr, nullptr, 0),
      zookeeper_close);
}

// Sends requests asynchronously, so that they overlap with snapshots. Many are expected to fail.
void RunWorkload(zhandle_t* client, unsigned seed, int count) {
  std::mt19937 random(seed);
  const auto generate_path = [&] {
    std::string path;
    for (auto depth = 1 + random() % 3; depth > 0; --depth)
      path += fmt::format("/n{}", random() % 7);
    return path;
  };
  const auto on_name = [](int, const char*, const void*) {};
  const auto on_done = [](int, const void*) {};
  const auto on_stat = [](int, const Stat*, const void*) {};
  for (int i = 0; i < count; ++i) {
    const std::string path = generate_path();
    const std::string data(random() % 20 == 0 ? 60000 : random() % 50, static_cast<char>(random()));
    const int size = random() % 10 == 0 ? -1 : static_cast<int>(data.size());
    const char* bytes = size < 0 ? nullptr : data.data();
    const auto kind = random() % 10;
    if (kind < 4) {
      const int mode =
          std::array{ZOO_PERSISTENT, ZOO_PERSISTENT, ZOO_PERSISTENT, ZOO_SEQUENCE, ZOO_EPHEMERAL}
              .at(random() % 5);
      zoo_acreate(client, path.c_str(), bytes, size, &ZOO_OPEN_ACL_UNSAFE,
                  path.size() > 6 ? mode : 0, on_name, nullptr);
    } else if (kind < 7) {
      zoo_aset(client, path.c_str(), bytes, size, -1, on_stat, nullptr);
    } else if (kind < 9) {
      zoo_adelete(client, path.c_str(), -1, on_done, nullptr);
    } else {
      const std::string other = generate_path();
      std::array<zoo_op_t, 2> operations{};
      std::array<zoo_op_result_t, 2> results{};
      zoo_create_op_init(operations.data(), path.c_str(), bytes, size, &ZOO_OPEN_ACL_UNSAFE, 0,
                         nullptr, 0);
      zoo_delete_op_init(&operations[1], other.c_str(), -1);
      zoo_multi(client, 2, operations.data(), results.data());
    }
  }
  zoo_exists(client, "/", 0, nullptr);
}

struct ServerKind {
  std::string version;
  std::string compression;
};

void PrintTo(const ServerKind& kind, std::ostream* out) {
  *out << kind.version << kind.compression;
}

class ZooKeeperDataFileTest : public testing::TestWithParam<ServerKind> {};

TEST_P(ZooKeeperDataFileTest, ReplayedFilesMatchServerListing) {
  const TemporaryDirectory directory;
  for (unsigned seed = 1; seed <= 3; ++seed) {
    for (const char* name : {"data", "logs"}) std::filesystem::create_directories(directory / name);
    std::optional<ZooKeeperServer> server(
        std::in_place, ZooKeeperServer::StartOptions{
                           GetParam().version,
                           {directory / "data"},
                           directory / "logs",
                           {"-Dzookeeper.snapCount=150",
                            "-Dzookeeper.snapshot.compression.method=" + GetParam().compression}});
    RunWorkload(ConnectClient(*server).get(), seed, 1500);
    const auto owner_of_ephemerals = ConnectClient(*server);
    RunWorkload(owner_of_ephemerals.get(), seed + 100, 1500);
    const Json expected = ListRawZnodes(server->GetUrl());
    server.reset();
    ASSERT_GT(expected.size(), 50);
    EXPECT_EQ(ListRawZnodes(directory.GetPath()), expected);
    const auto files = zookeeper::LoadMember({OpenLocalDirectory(directory / "data/version-2"),
                                              OpenLocalDirectory(directory / "logs/version-2")});
    EXPECT_EQ(files.findings.GetVerdict(), Verdict::kHealthy)
        << files.findings.GetAll().at(0).message;
    // Closes the sessions, which the next server would otherwise expire during the listing.
    zookeeper::Tree tree = files.salvaged->tree;
    for (const auto& [session, timeout] : files.salvaged->tree.sessions) {
      tree.Apply({.session = session,
                  .zxid = files.salvaged->zxid,
                  .type = zookeeper::Type::kCloseSession});
    }
    std::filesystem::remove_all(directory / "data");
    std::filesystem::remove_all(directory / "logs");
    WriteFile(directory / fmt::format("data/version-2/snapshot.{:x}", files.salvaged->zxid + 1),
              zookeeper::EncodeSnapshot(tree));
  }
}

TEST_P(ZooKeeperDataFileTest, ServerLoadsBothRepairKindsWithOtherZnodesUnchanged) {
  for (const bool rewrite : {false, true}) {
    const TemporaryStore store("hadoop-2.7-zookeeper");
    {
      const ZooKeeperServer server({GetParam().version, {store.GetLocation()}});
      RunWorkload(ConnectClient(server).get(), 7, 300);
      EXPECT_THAT(store
                      .Run("repair", store.GetApplyOptions() +
                                         ArgumentList{"--kill", store.GetAppId("running")})
                      .err,
                  HasSubstr("server is writing"));
    }
    store.Write("EpochNode", "\x0f");
    store.DeleteEntry(store.GetCanonicalPath(yarn::Kind::kAmKeys));
    if (rewrite) WriteFile(store.GetFilePath("log.ffff"), "");
    const Json before = ListRawZnodes(store.GetLocation());
    store.ApplyRepair({"--max-loss", "live"});
    const Json repaired = ListRawZnodes(store.GetLocation());
    const ZooKeeperServer server({GetParam().version, {store.GetLocation()}});
    EXPECT_EQ(ListRawZnodes(server.GetUrl()), repaired);
    for (const Json& row : before) {
      EXPECT_TRUE(row["path"] == "/rmstore/ZKRMStateRoot/EpochNode" ||
                  std::ranges::count(repaired, row) == 1)
          << row;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(, ZooKeeperDataFileTest,
                         testing::Values(ServerKind{"3.4.6"}, ServerKind{"3.8", "gz"},
                                         ServerKind{"3.9.4"}, ServerKind{"3.9.4", "snappy"}));

TEST(SnapshotFormatterTest, ReadsExportWithDataAndRejectsExportWithout) {
  const TemporaryStore store(kZooKeeper);
  store.Run("repair", {"--output", store.GetTemporaryDirectory() / "new"});
  const std::string snapshot =
      std::filesystem::directory_iterator(store.GetTemporaryDirectory() / "new/version-2")->path();
  const auto check_export = [&](const ArgumentList& flags) {
    const ArgumentList formatter = {GetServerPath("zookeeper-3.9.4"),
                                    "org.apache.zookeeper.server.SnapshotFormatter"};
    WriteFile(store.GetTemporaryDirectory() / "export",
              RunProgram(formatter + flags + ArgumentList{snapshot}).out);
    return RunStatefsck({"check", store.GetTemporaryDirectory() / "export"});
  };
  EXPECT_THAT(check_export({"-d"}).out,
              testing::AllOf(HasSubstr("HEALTHY"), HasSubstr("13 apps (4 running), 7 tokens")));
  EXPECT_THAT(check_export({}).err, HasSubstr("zkSnapShotToolkit.sh -d"));
  EXPECT_THAT(check_export({"-json"}).err, HasSubstr("zkSnapShotToolkit.sh -d"));
}

class EnsembleRepairTest : public testing::Test {
 protected:
  EnsembleRepairTest() {
    const ZooKeeperServer ensemble({.data_directories = members_});
    TemporaryStore store(kZooKeeper);
    store.CopyToServer(store, ensemble.GetHosts());
    store.Write("EpochNode", "\x0f");
    store.Write(store.App("killed"), "");
    parent_ = GetBaseName(store.GetLocation());
    // A member has logged the last change once it has applied the closeSession that follows it.
    for (size_t i = 0; i < members_.size(); ++i) ListRawZnodes(ensemble.GetUrl(i));
    std::this_thread::sleep_for(std::chrono::seconds(1));
  }

  void ExpectServedByEveryMember(const Json& tree) const {
    const ZooKeeperServer ensemble({.data_directories = members_});
    for (size_t i = 0; i < members_.size(); ++i)
      EXPECT_EQ(ListRawZnodes(ensemble.GetUrl(i)), tree) << i;
    TemporaryStore store(kZooKeeper);
    store.SetLocation(ensemble.GetUrl(2) + "/" + parent_);
    EXPECT_EQ(EvaluateWithOracle(store)["apps"].size(), 13);
  }

  Result RunRepair(const ArgumentList& arguments) const {
    return RunStatefsck(
        ArgumentList{"repair", "--apply", "--yes", "--journal", journal_.GetPath()} + arguments);
  }

  TemporaryDirectory directory_;
  TemporaryDirectory journal_;
  ArgumentList members_ = {directory_ / "a", directory_ / "b", directory_ / "c"};
  std::string parent_;
};

TEST_F(EnsembleRepairTest, InPlaceRepairRequiresEveryMember) {
  EXPECT_THAT(RunRepair({members_[0]}).err, HasSubstr("name every member"));
  EXPECT_EQ(RunRepair({members_[0], members_[1]}).exit_code, 4);
  const DirectorySnapshot before = ReadDirectorySnapshot(directory_.GetPath());
  ASSERT_EQ(RunRepair(members_).exit_code, 0);
  ASSERT_EQ(RunStatefsck({"undo", journal_.GetPath(), "--yes"}).exit_code, 0);
  EXPECT_EQ(ReadDirectorySnapshot(directory_.GetPath()), before);
  ASSERT_EQ(RunRepair({directory_.GetPath()}).exit_code, 0);
  ExpectServedByEveryMember(ListRawZnodes(directory_.GetPath()));
}

TEST_F(EnsembleRepairTest, RestoresMemberWithMissingLogFromOtherMembers) {
  RunProgram({"sh", "-c", "rm $0/version-2/log.*", members_[1]});
  ASSERT_EQ(RunRepair({directory_.GetPath()}).exit_code, 0);
  ExpectServedByEveryMember(ListRawZnodes(members_[1]));
}

TEST_F(EnsembleRepairTest, OutputOfOneMemberRepairsEveryMember) {
  const TemporaryDirectory output;
  EXPECT_THAT(RunStatefsck({"repair", members_[0], "--output", output.GetPath()}).out,
              HasSubstr("On each member"));
  for (const std::string& member : members_) {
    std::filesystem::remove_all(member + "/version-2");
    CopyDirectory(output.GetPath(), member);
  }
  ExpectServedByEveryMember(ListRawZnodes(output.GetPath()));
}

}  // namespace
}  // namespace statefsck::test
