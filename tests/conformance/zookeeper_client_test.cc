// statefsck's ZooKeeper client against real servers.
#include <gmock/gmock.h>

#include "formats/zookeeper/acl.h"
#include "repair/core/error.h"
#include "repair/spark/write_guard.h"
#include "scanners/zookeeper/server_source.h"
#include "tests/support/large_store.h"
#include "tests/support/spark_store.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;
using zookeeper::ServerSource;
using zookeeper::Status;
using zookeeper::Type;

Status Write(const ServerSource& server, const zookeeper::Operation& operation) {
  return server.GetSession().Write({&operation, 1}).first;
}

Nodes ReadSubtreeNodes(const ServerSource& server, std::string_view root) {
  Nodes nodes;
  server.Walk(
      root, [&](int /*worker*/, const Entry& entry) { nodes.emplace(entry.path, ToNode(entry)); });
  return nodes;
}

std::string EncodeWorldAcl(int32_t permissions) {
  return zookeeper::EncodeAcl({{permissions, "world", "anyone"}});
}

TEST(ZooKeeperClientTest, ReadsLargeStoreAndEveryAclOnEveryServerVersion) {
  for (const auto& [version, settings] :
       {std::pair("3.4.6", ""), {"3.8", ""}, {"3.9.4", ""}, {"3.9.4", "maxClientCnxns=2"}}) {
    SCOPED_TRACE(fmt::format("{} {}", version, settings));
    const TemporaryDirectory directory;
    for (const char* name : {"files", "served"})
      WriteLargeStore({.backend = Backend::kZooKeeper, .apps = 1200}, directory / name);
    const ZooKeeperServer server(
        {.version = version, .data_directories = {directory / "served"}, .settings = settings});
    EXPECT_EQ(zookeeper::SupportsMultiRead(server.GetHosts()), std::string(version) != "3.4.6");
    EXPECT_EQ(RunStatefsck({"diff", server.GetUrl(), directory / "files"}).out, "No difference.\n");
    {
      const ServerSource client(server.GetHosts(), "");
      const std::string app = "rmstore/ZKRMStateRoot/RMAppRoot/application_1790000000000_0";
      ASSERT_EQ(Write(client, {Type::kSetAcl, app + "500", {}, EncodeWorldAcl(zookeeper::kRead)}),
                Status::kOk);
      ASSERT_EQ(Write(client, {Type::kSetAcl, app + "700", {}, EncodeWorldAcl(zookeeper::kAdmin)}),
                Status::kOk);
    }
    const Json report =
        RunStatefsck({"check", server.GetUrl(), "--format", "json"}).ParseJson()["stores"][0];
    EXPECT_THAT(ListFindings(report),
                testing::IsSupersetOf({"unknown entry-denied", "loss acl-excludes-daemon"}));
  }
}

TEST(ZooKeeperClientTest, ReadsChangesSincePreviousWalk) {
  const ServerSource reader(GetSharedZooKeeper().GetHosts(), "");
  const ServerSource writer(GetSharedZooKeeper().GetHosts(), "");
  const std::string restricted_acl = EncodeWorldAcl(zookeeper::kRead | zookeeper::kAdmin);
  for (const char* path : {"seen", "seen/acl", "seen/anew", "seen/data", "seen/gone", "seen/leaf"})
    ASSERT_EQ(Write(writer, {Type::kCreate, path, "old"}), Status::kOk);
  ASSERT_EQ(ReadSubtreeNodes(reader, "seen").size(), 6);
  for (const zookeeper::Operation& operation :
       std::vector<zookeeper::Operation>{{Type::kSetAcl, "seen/acl", {}, restricted_acl},
                                         {Type::kDelete, "seen/anew"},
                                         {Type::kCreate, "seen/anew", "old", restricted_acl},
                                         {Type::kSetData, "seen/data", "new"},
                                         {Type::kDelete, "seen/gone"},
                                         {Type::kCreate, "seen/leaf/child"}}) {
    ASSERT_EQ(Write(writer, operation), Status::kOk) << operation.path;
  }
  const Nodes nodes = ReadSubtreeNodes(reader, "seen");
  EXPECT_EQ(nodes.at("seen/acl").metadata().znode_acl(), restricted_acl);
  EXPECT_EQ(nodes.at("seen/anew").metadata().znode_acl(), restricted_acl);
  EXPECT_EQ(nodes.at("seen/data").data(), "new");
  EXPECT_FALSE(nodes.at("seen/leaf/child").has_data());
  EXPECT_FALSE(Exists(reader.Read("seen/gone")));
}

TEST(ZooKeeperClientTest, ReportsFailedOperationIndexAndAppliesNoneOfBatch) {
  const ServerSource client(GetSharedZooKeeper().GetHosts(), "");
  const std::vector<zookeeper::Operation> batch = {{Type::kCreate, "batch"},
                                                   {Type::kDelete, "batch", {}, "", 7},
                                                   {Type::kCreate, "batch/child"}};
  EXPECT_EQ(client.GetSession().Write(batch), std::pair(Status::kBadVersion, size_t{1}));
  EXPECT_FALSE(Exists(client.Read("batch")));
}

TEST(ZooKeeperClientTest, KeepsIdleSessionAndReportsUnreachableAfterServerExit) {
  std::optional<ZooKeeperServer> server(
      std::in_place, ZooKeeperServer::StartOptions{.settings = "maxSessionTimeout=2000"});
  // The first member is down.
  const ServerSource client(fmt::format("127.0.0.1:{},{}", FindFreePort(), server->GetHosts()), "");
  ASSERT_EQ(Write(client, {.type = Type::kCreate, .path = "lock", .ephemeral = true}), Status::kOk);
  std::this_thread::sleep_for(std::chrono::seconds(4));
  EXPECT_TRUE(client.Read("lock").metadata().ephemeral());
  server.reset();
  EXPECT_FALSE(client.IsConnected());
  for (const char* path : {"lock", "other"})
    EXPECT_EQ(client.ReadNode(path).fault(), FAULT_UNREACHABLE);
  EXPECT_THROW(client.Read("other"), Error);
  EXPECT_THROW(client.List(""), Error);
  EXPECT_EQ(Write(client, {Type::kDelete, "lock"}), Status::kConnectionLost);
}

TEST(ZooKeeperClientTest, KeepsSessionAfterMemberFailure) {
  const TemporaryDirectory directory;
  ArgumentList members;
  for (const char* name : {"1", "2", "3"}) members.push_back(directory / name);
  ZooKeeperServer ensemble({.data_directories = members});
  const ServerSource client(
      fmt::format("{},{},{}", ensemble.GetHosts(0), ensemble.GetHosts(1), ensemble.GetHosts(2)),
      "");
  ASSERT_EQ(Write(client, {.type = Type::kCreate, .path = "lock", .ephemeral = true}), Status::kOk);
  ensemble.KillMember(0);
  EXPECT_EQ(client.ReadNode("lock").fault(), FAULT_UNREACHABLE);
  // If the killed member was the leader, the others may not have detected its failure yet.
  const zookeeper::Operation write{Type::kSetData, "lock", "moved"};
  EXPECT_TRUE(Write(client, write) == Status::kOk || Write(client, write) == Status::kOk);
  const Node lock = ServerSource(ensemble.GetHosts(2), "").Read("lock");
  EXPECT_EQ(lock.data(), "moved");
  EXPECT_TRUE(lock.metadata().ephemeral());
}

TEST(ZooKeeperClientTest, TreatsUnreadableLatchAsRunningMaster) {
  SparkStore store("spark-3.5-zookeeper");
  store.CopyToServer(SparkStore(store.GetFixture()), GetSharedZooKeeper().GetHosts());
  const ServerSource master(GetSharedZooKeeper().GetHosts(), "");
  const std::string election = store.Open().address.root() + "/leader_election";
  Write(master, {Type::kCreate, election});
  ASSERT_EQ(Write(master, {.type = Type::kCreate,
                           .path = election + "/latch-0000000001",
                           .acl = EncodeWorldAcl(zookeeper::kWrite),
                           .ephemeral = true}),
            Status::kOk);
  EXPECT_THROW(spark::CreateWriteGuard({})->RequireDaemonStopped(store.Open()), WriteRefusedError);
}

TEST(ZooKeeperClientTest, RejectsAddressWithoutValidPort) {
  for (const char* hosts : {"127.0.0.1", "127.0.0.1:", "127.0.0.1:port", "[::1]"})
    EXPECT_THAT(RunStatefsck({"check", std::string("zk://") + hosts}).err, HasSubstr("HOST:PORT"))
        << hosts;
}

}  // namespace
}  // namespace statefsck::test
