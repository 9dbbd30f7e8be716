// ACLs on a real ZooKeeper: denied and masked reads, and what a real ResourceManager writes.
#include <gmock/gmock.h>

#include <filesystem>

#include "formats/plan/envelope.h"
#include "formats/zookeeper/acl.h"
#include "tests/support/defects.h"
#include "tests/support/oracle.h"
#include "tests/support/proxy.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using zookeeper::EncodeAcl;

constexpr const char* kDaemonCredentials = "rm:FAKE-PASSWORD";

zookeeper::AclEntry MakeDaemonAclEntry(int32_t permissions = zookeeper::kAll) {
  return {permissions, "digest", zookeeper::ComputeDigestId(kDaemonCredentials)};
}

// Each test has a separate server, since an election applies to every store on the server.
class ZooKeeperAclTest : public testing::Test {
 protected:
  ZooKeeperAclTest() {
    store_.CopyToServer(local_store_, server_.GetHosts());
    root_ = store_.Open().address.root();
    WriteFile(credential_options_[1], kDaemonCredentials);
  }

  // The ACL and data of each znode at or below `root`, by relative path.
  std::map<std::string, std::pair<std::string, std::string>> ReadTree(
      const std::string& root) const {
    std::map<std::string, std::pair<std::string, std::string>> tree;
    admin_.Walk(root, [&](int /*worker*/, const Entry& entry) {
      tree[std::string(GetRelativePath(entry.path, root))] = {std::string(entry.acl),
                                                              std::string(entry.data.value_or(""))};
    });
    return tree;
  }

  void WriteZnode(const zookeeper::Operation& operation) const {
    ASSERT_EQ(admin_.GetSession().Write({&operation, 1}).first, zookeeper::Status::kOk);
  }

  void SetAcl(const std::string& path, const std::string& acl) const {
    WriteZnode({.type = zookeeper::Type::kSetAcl, .path = path, .acl = acl});
  }

  void SetTreeAcl(const std::string& root, const std::string& acl) const {
    for (const auto& [path, node] : ReadTree(root)) SetAcl(JoinPath(root, path), acl);
  }

  Result RunPrune(const ArgumentList& options = {}) const {
    return store_.Run("prune", store_.GetApplyOptions() + ArgumentList{"--keep", "0"} + options);
  }

  const ZooKeeperServer server_{{}};
  const zookeeper::ServerSource admin_{server_.GetHosts(), kDaemonCredentials};
  const TemporaryStore local_store_{kZooKeeper};
  TemporaryStore store_{kZooKeeper};
  std::string root_;
  const ArgumentList credential_options_ = {"--zk-auth-file",
                                            store_.GetTemporaryDirectory() / "login"};
  const std::string private_acl_ = EncodeAcl({MakeDaemonAclEntry()});
  const std::string readable_acl_ =
      EncodeAcl({MakeDaemonAclEntry(), {zookeeper::kRead, "world", "anyone"}});
  const HadoopSettings daemon_settings_ = {
      {"hadoop.zk.auth", std::string("digest:") + kDaemonCredentials}};
};

TEST_F(ZooKeeperAclTest, CopyLeavesStoreWithDeniedRootUnchanged) {
  SetAcl(root_, private_acl_);
  const auto before = ReadTree(root_);
  const TemporaryStore other(kFiles);
  const Result denied = other.Run("copy", {store_.GetLocation()});
  EXPECT_EQ(denied.exit_code, 3);
  EXPECT_THAT(denied.err, HasSubstr("denies this login"));
  EXPECT_EQ(other.Run("copy", ArgumentList{store_.GetLocation()} + credential_options_).exit_code,
            4);
  EXPECT_EQ(ReadTree(root_), before);
}

TEST_F(ZooKeeperAclTest, CopyLeavesStoreWithForeignGuardUnchanged) {
  const std::string guard = JoinPath(root_, yarn::kCopyGuard);
  WriteZnode({.type = zookeeper::Type::kCreate, .path = guard});
  const auto before = ReadTree(root_);
  const Result result = local_store_.Run("copy", {store_.GetLocation()});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_THAT(result.err, HasSubstr("delete only the marker"));
  EXPECT_EQ(ReadTree(root_), before);
}

TEST_F(ZooKeeperAclTest, InterruptedCopyStopsTheDaemonAndOnlyTheSameCopyResumesIt) {
  DisconnectingProxy proxy(server_.GetHosts(), DisconnectingProxy::Protocol::kJute);
  const std::string destination = "zk://" + proxy.GetHosts() + "/partial";
  proxy.DisconnectAtWrite(3);  // The parent, the lock, then the guard.
  ASSERT_EQ(local_store_.Run("copy", {destination}).exit_code, 3);
  const auto partial = ReadTree("partial");
  ASSERT_TRUE(partial.contains(JoinPath(yarn::kZooKeeperRoot, yarn::kCopyGuard)));
  store_.SetLocation(server_.GetUrl() + "/partial");
  EXPECT_EQ(EvaluateCopyWithOracle(store_)["active"], false);
  EXPECT_EQ(TemporaryStore(kLevelDb).Run("copy", {destination}).exit_code, 4);
  EXPECT_EQ(ReadTree("partial"), partial);
  EXPECT_EQ(local_store_.Run("copy", {destination}).exit_code, 0);
  EXPECT_EQ(EvaluateWithOracle(store_)["active"], true);
}

TEST_F(ZooKeeperAclTest, DeniedElectionRefusesWrites) {
  const auto before = ReadTree(root_);
  const ArgumentList paths = {"yarn-leader-election", "yarn-leader-election/prod",
                              "yarn-leader-election/prod/_c_1-latch-0000000000"};
  for (const std::string& path : paths)
    WriteZnode({.type = zookeeper::Type::kCreate, .path = path, .ephemeral = path == paths.back()});
  for (const std::string& path : paths) {
    SetAcl(path, private_acl_);
    const Result result = RunPrune();
    EXPECT_EQ(result.exit_code, 4) << path;
    EXPECT_THAT(result.err, HasSubstr("may be running"));
    // --assume-stopped does not override a detected daemon.
    EXPECT_THAT(RunPrune(credential_options_ + ArgumentList{"--assume-stopped"}).err,
                HasSubstr("holds /" + paths[2]));
    SetAcl(path, std::string(zookeeper::GetOpenAcl()));
  }
  EXPECT_EQ(ReadTree(root_), before);
  SetAcl(paths[0], private_acl_);
  EXPECT_EQ(RunPrune({"--assume-stopped"}).exit_code, 0);
}

TEST_F(ZooKeeperAclTest, DeniedSparkLatchRefusesWrites) {
  SparkStore spark("spark-4.3-zookeeper");
  spark.CopyToServer(spark, server_.GetHosts());
  const std::string root = spark.Open().address.root();
  spark.Write(spark.Record("app"), "damage");
  const std::string latch = root + "/leader_election/_c_1-latch-0000000009";
  WriteZnode({.type = zookeeper::Type::kCreate, .path = latch, .ephemeral = true});
  for (const std::string& path : {latch, root + "/leader_election"}) {
    SetAcl(path, private_acl_);
    const auto before = ReadTree(root);
    EXPECT_THAT(ListFindings(spark.RunCheck()), Contains("unknown entry-denied"));
    EXPECT_EQ(
        spark.Run("repair", spark.GetApplyOptions() + ArgumentList{"--max-loss", "live"}).exit_code,
        4);
    EXPECT_EQ(ReadTree(root), before);
  }
}

TEST_F(ZooKeeperAclTest, MaskedAclIsNeverCopied) {
  SetTreeAcl(root_, readable_acl_);
  EXPECT_THAT(ListFindings(store_.RunCheck()), ElementsAre("notice acl-unverified"));
  const std::string backup = store_.GetTemporaryDirectory() / "backup";
  for (const Result& result :
       {store_.Run("copy", {backup}), store_.Run("copy", {server_.GetUrl() + "/other"}),
        store_.Run("repair", {"--output", backup})}) {
    EXPECT_EQ(result.exit_code, 4);
    EXPECT_THAT(result.err, HasSubstr("is masked"));
  }
  EXPECT_FALSE(std::filesystem::exists(backup));
  EXPECT_TRUE(ReadTree("other").empty());
  // A FileSystem store does not store znode ACLs.
  EXPECT_EQ(store_.Run("copy", {backup + "-files", "--backend", "filesystem"}).exit_code, 0);

  ASSERT_EQ(store_.Run("copy", ArgumentList{backup} + credential_options_).exit_code, 0);
  ASSERT_EQ(RunStatefsck(ArgumentList{"copy", backup, server_.GetUrl() + "/restored"} +
                         credential_options_)
                .exit_code,
            0);
  EXPECT_EQ(ReadTree("restored/ZKRMStateRoot"), ReadTree(root_));
  store_.SetLocation(server_.GetUrl() + "/restored");
  EXPECT_EQ(EvaluateWithOracle(store_, daemon_settings_)["active"], true);
}

TEST_F(ZooKeeperAclTest, BackupWithStoredMaskedAclIsBlockedAndNeverRestored) {
  SetTreeAcl(root_, readable_acl_);
  const std::string masked_acl = zookeeper::MaskAcl(readable_acl_);
  for (const auto& [path, node] : ReadTree(root_)) local_store_.SetAcl(path, masked_acl);
  EXPECT_THAT(ListFindings(local_store_.RunCheck()), Contains("blocker acl-excludes-daemon"));
  EXPECT_EQ(EvaluateWithOracle(local_store_, daemon_settings_)["active"], false);
  EXPECT_EQ(
      local_store_.Run("copy", ArgumentList{server_.GetUrl() + "/restored"} + credential_options_)
          .exit_code,
      4);
  EXPECT_TRUE(ReadTree("restored").empty());
}

TEST_F(ZooKeeperAclTest, PruneRefusesZnodesThatUndoCannotRecreate) {
  SetTreeAcl(root_, EncodeAcl({MakeDaemonAclEntry(),
                               {zookeeper::kAll & ~zookeeper::kAdmin, "world", "anyone"}}));
  const auto before = ReadTree(root_);
  EXPECT_THAT(RunPrune().err, HasSubstr("is masked"));
  EXPECT_EQ(ReadTree(root_), before);

  // Release 0.1.0 wrote the masked ACLs to its journal.
  ASSERT_EQ(RunPrune(credential_options_).exit_code, 0);
  const std::string file = store_.GetTemporaryDirectory() / "journal/0001-applied.journal";
  Journal journal;
  ASSERT_EQ(DecodeEnvelope(ReadFile(file), "journal", journal), EnvelopeStatus::kIntact);
  for (Change& change : *journal.mutable_changes()) {
    Metadata& metadata = *change.mutable_before()->mutable_metadata();
    metadata.set_znode_acl(zookeeper::MaskAcl(metadata.znode_acl()));
  }
  WriteFile(file, EncodeEnvelope("journal", journal));
  EXPECT_EQ(store_.Undo().exit_code, 4);
  EXPECT_EQ(RunStatefsck(ArgumentList{"undo", store_.GetTemporaryDirectory() / "journal", "--yes"} +
                         credential_options_)
                .exit_code,
            0);
  EXPECT_EQ(ReadTree(root_), before);
}

TEST_F(ZooKeeperAclTest, CredentialsWithoutAdminMatchTheirAclEntry) {
  const auto tree = ReadTree(root_);
  for (const auto& [path, node] : tree) {
    SetAcl(
        JoinPath(root_, path),
        EncodeAcl({MakeDaemonAclEntry(zookeeper::kAll & ~(path.empty() ? 0 : zookeeper::kAdmin))}));
  }
  WriteSiteXml(store_.GetTemporaryDirectory() / "conf/core-site.xml", daemon_settings_);
  const ArgumentList conf = {"--conf", store_.GetTemporaryDirectory() / "conf"};
  EXPECT_THAT(ListFindings(store_.RunCheck(conf)), testing::IsEmpty());
  ASSERT_EQ(RunPrune(conf).exit_code, 0);
  ASSERT_EQ(
      RunStatefsck(ArgumentList{"undo", store_.GetTemporaryDirectory() / "journal", "--yes"} + conf)
          .exit_code,
      0);
  EXPECT_EQ(EvaluateWithOracle(store_, daemon_settings_)["apps"],
            GetOriginalVerdict(kZooKeeper)["apps"]);
}

TEST_F(ZooKeeperAclTest, RootNodeAclIsNeitherBlockedNorWidened) {
  HadoopSettings settings = daemon_settings_;
  settings["yarn.resourcemanager.zk-state-store.root-node.acl"] =
      "digest:" + MakeDaemonAclEntry().id + ":rwcda";
  WriteSiteXml(store_.GetTemporaryDirectory() / "conf/core-site.xml", settings);
  ArgumentList command = ArgumentList{GetServerPath("hadoop-3.5.0"), "serve"} +
                         GetOracleArguments(store_) + ArgumentList{"oracle.web=false"};
  for (const char* setting :
       {"ha.enabled=true", "cluster-id=test", "ha.rm-ids=rm1,rm2", "ha.id=rm1"}) {
    command.push_back(std::string("yarn.resourcemanager.") + setting);
  }
  for (const auto& [name, value] : settings) command.push_back(fmt::format("{}={}", name, value));
  Daemon resource_manager(command);
  ASSERT_EQ(resource_manager.ReceiveResponse()["ha_state"], "ACTIVE");
  resource_manager.CloseInputAndWait();
  ASSERT_EQ(ReadTree(root_)[""].first, private_acl_);

  EXPECT_THAT(ListFindings(store_.RunCheck(credential_options_)),
              ElementsAre("unknown acl-unverified"));
  EXPECT_EQ(store_.RunCheck({"--conf", store_.GetTemporaryDirectory() / "conf"})["verdict"],
            "healthy");
  EXPECT_THAT(store_.Plan(credential_options_)["steps"], testing::IsEmpty());
  // The unverified ACL does not block other commands.
  EXPECT_EQ(RunPrune(credential_options_).exit_code, 0);
  EXPECT_EQ(
      store_.Run("copy", ArgumentList{server_.GetUrl() + "/other"} + credential_options_).exit_code,
      0);
  for (const std::string& root : {root_, std::string("other/ZKRMStateRoot")})
    EXPECT_EQ(ReadTree(root)[""].first, private_acl_) << root;
}

TEST_F(ZooKeeperAclTest, RepairAddsOnlyConfiguredIdentity) {
  const zookeeper::AclEntry other = {zookeeper::kAll, "digest",
                                     zookeeper::ComputeDigestId("ops:other")};
  local_store_.SetAcl(local_store_.App("killed"), EncodeAcl({other}));
  WriteSiteXml(local_store_.GetTemporaryDirectory() / "conf/core-site.xml", daemon_settings_);
  EXPECT_EQ(EvaluateWithOracle(local_store_, daemon_settings_)["active"], false);
  local_store_.ApplyRepair({"--conf", local_store_.GetTemporaryDirectory() / "conf"});
  EXPECT_EQ(local_store_.Open().source->Read(local_store_.App("killed")).metadata().znode_acl(),
            EncodeAcl({other, MakeDaemonAclEntry()}));
  EXPECT_EQ(EvaluateWithOracle(local_store_, daemon_settings_)["apps"],
            GetOriginalVerdict(kZooKeeper)["apps"]);
}

TEST_F(ZooKeeperAclTest, CopyFromAnotherBackendGetsTheConfiguredAcl) {
  HadoopSettings settings = daemon_settings_;
  settings["hadoop.zk.acl"] =
      fmt::format("digest:{}:rwcda, world:anyone:r", MakeDaemonAclEntry().id);
  WriteSiteXml(store_.GetTemporaryDirectory() / "conf/core-site.xml", settings);
  ASSERT_EQ(TemporaryStore(kLevelDb)
                .Run("copy",
                     {server_.GetUrl() + "/new", "--conf", store_.GetTemporaryDirectory() / "conf"})
                .exit_code,
            0);
  for (const auto& [path, node] : ReadTree("new")) EXPECT_EQ(node.first, readable_acl_) << path;
}

TEST_F(ZooKeeperAclTest, PrivateSourceDoesNotInheritAnOpenAcl) {
  int copy_count = 0;
  for (const auto& [fixture, file] :
       {std::pair(kFiles, "EpochNode"), {kFiles, ""}, {kLevelDb, "CURRENT"}, {kLevelDb, ".."}}) {
    const TemporaryStore source(fixture);
    std::filesystem::permissions(source.GetFilePath(file), std::filesystem::perms::owner_all);
    const std::string root = fmt::format("private-{}", ++copy_count);
    const std::string destination = server_.GetUrl() + "/" + root;
    const Result refused = source.Run("copy", {destination});
    EXPECT_EQ(refused.exit_code, 4) << file;
    EXPECT_THAT(refused.err, HasSubstr("the source is private"));
    EXPECT_FALSE(Exists(admin_.Read(root)));
    ASSERT_EQ(source.Run("copy", {destination, "--zk-acl", "world:anyone:cdrwa"}).exit_code, 0);
    for (const auto& [path, node] : ReadTree(root))
      EXPECT_EQ(node.first, zookeeper::GetOpenAcl()) << path;
  }
}

TEST_F(ZooKeeperAclTest, CopyToTheConfiguredStoreProbesTheResourceManager) {
  const Listener listener([](int connection) {
    if (!ReceiveSome(connection).empty())
      SendAll(connection, "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n");
  });
  const std::string configuration = store_.GetTemporaryDirectory() / "conf";
  WriteSiteXml(configuration + "/yarn-site.xml",
               {{"yarn.resourcemanager.store.class",
                 "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore"},
                {"hadoop.zk.address", server_.GetHosts()},
                {"yarn.resourcemanager.zk-state-store.parent-path", "/configured"},
                {"yarn.resourcemanager.webapp.address", listener.GetHosts()}});
  const Result refused =
      local_store_.Run("copy", {server_.GetUrl() + "/configured", "--conf", configuration});
  EXPECT_EQ(refused.exit_code, 4);
  EXPECT_THAT(refused.err, HasSubstr("a ResourceManager is up"));
  EXPECT_EQ(
      local_store_.Run("copy", {server_.GetUrl() + "/backup", "--conf", configuration}).exit_code,
      0);
}

TEST_F(ZooKeeperAclTest, PrintedUndoCommandKeepsCredentials) {
  SetTreeAcl(root_, private_acl_);
  const auto before = ReadTree(root_);
  WriteSiteXml(store_.GetTemporaryDirectory() / "conf/core-site.xml", daemon_settings_);
  const Result pruned = RunPrune({"--conf", store_.GetTemporaryDirectory() / "conf"});
  const Result denied = store_.Undo();
  EXPECT_EQ(denied.exit_code, 3);
  EXPECT_THAT(denied.err, HasSubstr("denies this login"));
  EXPECT_EQ(RunPrintedCommand(pruned.out, "statefsck undo", " --yes").exit_code, 0);
  EXPECT_EQ(ReadTree(root_), before);
}

}  // namespace
}  // namespace statefsck::test
