// Stores that a real ResourceManager is using, has fenced or has locked, and its recovery from a
// repaired store.
#include <gmock/gmock.h>

#include "formats/zookeeper/acl.h"
#include "scanners/yarn/rules.h"
#include "tests/support/defects.h"
#include "tests/support/oracle.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;

ArgumentList BuildServeCommand(const TemporaryStore& store) {
  return ArgumentList{GetServerPath("hadoop-3.5.0"), "serve"} + GetOracleArguments(store);
}

Result TryKillRunningApp(const TemporaryStore& store, const ArgumentList& options = {}) {
  return store.Run("repair", store.GetApplyOptions() +
                                 ArgumentList{"--kill", store.GetAppId("running")} + options);
}

TEST(LiveResourceManagerTest, IsDetectedByWebAddress) {
  const TemporaryStore store;
  Daemon rm(BuildServeCommand(store));
  const int port = rm.ReceiveResponse()["web_port"];
  WriteSiteXml(store.GetTemporaryDirectory() / "conf/yarn-site.xml",
               {{"yarn.resourcemanager.webapp.address", fmt::format("127.0.0.1:{}", port)}});
  const ArgumentList conf = {"--conf", store.GetTemporaryDirectory() / "conf"};
  const Result refused = TryKillRunningApp(store, conf);
  EXPECT_EQ(refused.exit_code, 4);
  EXPECT_THAT(refused.err, HasSubstr("is up at"));
  rm.CloseInputAndWait();
  EXPECT_EQ(TryKillRunningApp(store, conf).exit_code, 0);
}

TEST(LiveResourceManagerTest, IsDetectedByLevelDbLock) {
  const TemporaryStore store(kLevelDb);
  Daemon rm(BuildServeCommand(store) + ArgumentList{"oracle.web=false"});
  ASSERT_EQ(rm.ReceiveResponse()["active"], true);
  EXPECT_THAT(ListFindings(store.RunCheck()), testing::ElementsAre("notice leveldb-locked"));
  EXPECT_THAT(TryKillRunningApp(store).err, HasSubstr("LOCK"));
}

TEST(LiveResourceManagerTest, IsDetectedByElectionLockAndFencingAclIsPreserved) {
  const ZooKeeperServer server({});
  TemporaryStore store(kZooKeeper);
  store.CopyToServer(store, server.GetHosts());
  ArgumentList command = BuildServeCommand(store) + ArgumentList{"oracle.web=false"};
  for (const char* setting :
       {"ha.enabled=true", "cluster-id=test", "ha.rm-ids=rm1,rm2", "ha.id=rm1"}) {
    command.push_back(std::string("yarn.resourcemanager.") + setting);
  }
  Daemon rm(command);
  ASSERT_EQ(rm.ReceiveResponse()["ha_state"], "ACTIVE");
  EXPECT_THAT(ListFindings(store.RunCheck()), testing::IsEmpty());
  EXPECT_THAT(TryKillRunningApp(store).err, HasSubstr("ActiveStandbyElectorLock"));
  rm.CloseInputAndWait();

  const auto read_root_acl = [&] { return store.Open().source->Read("").metadata().znode_acl(); };
  const std::string fencing_acl = read_root_acl();
  ASSERT_EQ(zookeeper::DecodeAcl(fencing_acl).size(), 2);
  store.SetAcl("", std::string(zookeeper::GetOpenAcl()));
  store.DeleteEntry("EpochNode");
  store.SetAcl("", fencing_acl);
  store.ApplyRepair();
  EXPECT_EQ(read_root_acl(), fencing_acl);
  EXPECT_EQ(store.Undo().exit_code, 0);
  EXPECT_FALSE(store.Has("EpochNode"));
  EXPECT_EQ(read_root_acl(), fencing_acl);
}

TEST(LiveZooKeeperTest, RequiresCredentialsAndNeverPrintsThem) {
  TemporaryStore store(kZooKeeper);
  store.CopyToServer(store, GetSharedZooKeeper().GetHosts());
  const std::string credentials = "rm:FAKE-PASSWORD";
  store.SetAcl(
      store.App("running"),
      zookeeper::EncodeAcl({{zookeeper::kAll, "digest", zookeeper::ComputeDigestId(credentials)}}));
  EXPECT_THAT(ListFindings(store.RunCheck()), testing::ElementsAre("unknown entry-denied"));
  EXPECT_EQ(TryKillRunningApp(store).exit_code, 4);

  WriteFile(store.GetTemporaryDirectory() / "login", "digest:" + credentials + "\r\n");
  const Result from_file =
      store.Run("check", {"--zk-auth-file", store.GetTemporaryDirectory() / "login"});
  const Result from_environment =
      RunStatefsck({"check", store.GetLocation()}, {"STATEFSCK_ZK_AUTH=" + credentials});
  for (const Result& result : {from_file, from_environment}) {
    EXPECT_THAT(result.out, HasSubstr("13 apps"));
    EXPECT_THAT(result.out + result.err, testing::Not(HasSubstr("FAKE-PASSWORD")));
  }
  WriteSiteXml(store.GetTemporaryDirectory() / "conf/yarn-site.xml",
               {{"hadoop.zk.auth", "digest:" + credentials}});
  EXPECT_EQ(store.Run("check", {"--conf", store.GetTemporaryDirectory() / "conf"}).exit_code, 0);
  EXPECT_EQ(EvaluateWithOracle(store, {{"hadoop.zk.auth", "digest:" + credentials}})["active"],
            true);
}

TEST(LiveZooKeeperTest, ReportsStoppedServerAsUnreachable) {
  std::optional<ZooKeeperServer> server(std::in_place, ZooKeeperServer::StartOptions());
  TemporaryStore store(kZooKeeper);
  store.CopyToServer(store, server->GetHosts());
  const Store opened = store.Open();
  server.reset();
  ArgumentList findings;
  const yarn::CheckResult check_result = yarn::CheckState(*opened.source, {});
  for (const Finding& finding : check_result.findings.GetAll()) {
    findings.push_back(fmt::format("{} {}", ToString(finding.severity), finding.type->id));
  }
  EXPECT_THAT(findings, testing::ElementsAre("unknown entry-unreachable"));
}

TEST(LiveZooKeeperTest, AppliesChangesThatExceedOneRequest) {
  TemporaryStore store(kZooKeeper);
  store.CopyToServer(store, GetSharedZooKeeper().GetHosts());
  for (const char* scenario : {"killed", "failed", "succeeded"})
    store.Write(store.App(scenario), std::string(700000, '\x0f'));
  const DirectorySnapshot damaged = store.TakeSnapshot();
  store.ApplyRepair({"--max-loss", "live"});
  EXPECT_EQ(store.Undo().exit_code, 0);
  EXPECT_EQ(store.TakeSnapshot(), damaged);
}

TEST(ResourceManagerRecoveryTest, RecoversRebuiltRunningAppWithLaunchedAttempt) {
  for (const std::string& fixture : {kFiles, kOldFiles, kLevelDb, kZooKeeper}) {
    const TemporaryStore store(fixture);
    store.Write(store.App("running-third-attempt"), "");
    store.Write(store.Attempt("running", 1), "");
    store.DiscardHistory();
    store.ApplyRepair({"--app-queue", store.GetAppId("running-third-attempt") + "=default"});
    const Json apps = EvaluateWithOracle(store)["apps"];
    EXPECT_EQ(apps[store.GetAppId("running-third-attempt")]["attempts"],
              Json({{"1", "FAILED"}, {"2", "FAILED"}, {"3", "LAUNCHED"}}));
    EXPECT_EQ(apps[store.GetAppId("running")]["attempts"], Json({{"1", "LAUNCHED"}})) << fixture;
  }
}

TEST(ResourceManagerRecoveryTest, StartsFromRepairOutputOnEveryBackend) {
  for (const std::string& fixture : {kFiles, kLevelDb, kSplitZooKeeper}) {
    TemporaryStore store(fixture);
    const Json apps = EvaluateWithOracle(store)["apps"];
    store.Write("EpochNode", "\x0f");
    ASSERT_EQ(store.Run("repair", {"--output", store.GetTemporaryDirectory() / "new"}).exit_code,
              0);
    store.SetLocation(store.GetTemporaryDirectory() / "new");
    EXPECT_EQ(EvaluateWithOracle(store)["apps"], apps) << fixture;
  }
}

TEST(ResourceManagerRecoveryTest, AgreesOnFairSchedulerQueues) {
  for (const auto& [fixture, verdict] : {std::pair(kOldFiles, "blocked"), {kFiles, "degraded"}}) {
    const TemporaryStore store(fixture);
    WriteFile(store.GetTemporaryDirectory() / "conf/fair.xml",
              R"(<allocations><queue name="default"><queue name="a"/></queue></allocations>)");
    const HadoopSettings settings = {
        {"yarn.resourcemanager.scheduler.class",
         "org.apache.hadoop.yarn.server.resourcemanager.scheduler.fair.FairScheduler"},
        {"yarn.scheduler.fair.user-as-default-queue", "false"},
        {"yarn.scheduler.fair.allocation.file", store.GetTemporaryDirectory() / "conf/fair.xml"}};
    WriteSiteXml(store.GetTemporaryDirectory() / "conf/yarn-site.xml", settings);
    const Json report = store.RunCheck({"--conf", store.GetTemporaryDirectory() / "conf"});
    EXPECT_EQ(report["verdict"], verdict);
    const Json evaluated = EvaluateWithOracle(store, settings);
    ASSERT_EQ(evaluated["active"], report["verdict"] != "blocked") << evaluated.value("error", "");
    if (evaluated["active"] == false) continue;
    EXPECT_EQ(evaluated["apps"][store.GetAppId("running")]["state"], "ACCEPTED");
    EXPECT_EQ(evaluated["apps"][store.GetAppId("accepted")]["state"], "FAILED");
  }
}

}  // namespace
}  // namespace statefsck::test
