#include <gmock/gmock.h>

#include <future>
#include <iterator>
#include <sstream>

#include "tests/support/hdfs_cluster.h"
#include "tests/support/oracle.h"
#include "tests/support/proxy.h"

namespace statefsck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAreArray;

Json ReadReport(const ArgumentList& arguments, const ArgumentList& environment = {}) {
  const Result result = RunStatefsck(arguments + ArgumentList{"--format", "json"}, environment);
  if (result.out.empty() || result.ParseJson()["stores"][0].contains("error"))
    throw Error("{}", result.err);
  return result.ParseJson()["stores"][0];
}

ArgumentList ListFindingPaths(const Json& report) {
  ArgumentList paths;
  for (const Json& finding : report["findings"]) paths.push_back(finding["path"]);
  return paths;
}

// The tests of a process share one cluster, and each leaves it healthy.
class HdfsTest : public testing::Test {
 protected:
  static void TearDownTestSuite() { shared_cluster.reset(); }
  HdfsTest() { cluster_.LoadStore(fixture_.GetLocation()); }

  static HdfsCluster& GetSharedCluster() {
    return shared_cluster ? *shared_cluster : shared_cluster.emplace();
  }
  Json CheckCluster(const ArgumentList& options = {}) const {
    return ReadReport(ArgumentList{"check", cluster_.GetUrl()} + options);
  }
  Result RepairCluster(const ArgumentList& options = {}) const {
    return RunStatefsck(ArgumentList{"repair", cluster_.GetUrl()} + fixture_.GetApplyOptions() +
                        options);
  }
  void CorruptBlock(const char* operation, const std::string& path, bool report = false) {
    cluster_.SendCommand(operation,
                         {{"path", HdfsCluster::GetStorePath(path)}, {"report", report}});
  }
  // Returns a listing that includes owner, mode, replication and modification time.
  std::string ListStoreFiles() {
    return cluster_.RunHdfsShell(
        {"-ls", "-R", "/rmstore/FSRMStateRoot/RMAppRoot/*/*", "/rmstore/FSRMStateRoot/Epoch*"});
  }

  static inline std::optional<HdfsCluster> shared_cluster;
  HdfsCluster& cluster_ = GetSharedCluster();
  TemporaryStore fixture_;
};

TEST_F(HdfsTest, MatchesLocalDirectoryForEveryCommand) {
  EXPECT_THAT(ListFindings(CheckCluster()), IsEmpty());
  EXPECT_EQ(ReadReport(ArgumentList{"check"} + cluster_.GetConfOptions())["verdict"], "healthy");
  EXPECT_EQ(
      RunStatefsck(ArgumentList{"list", cluster_.GetInfo()["rpc"].get<std::string>() + "/rmstore"} +
                   cluster_.GetConfOptions())
          .out,
      fixture_.Run("list").out);
  EXPECT_EQ(RunStatefsck({"show", cluster_.GetUrl(), fixture_.GetAppId("running")}).out,
            fixture_.Run("show", {fixture_.GetAppId("running")}).out);
  EXPECT_THAT(RunStatefsck({"check", cluster_.GetUrl() + "/absent"}).err,
              HasSubstr("does not exist"));
}

TEST_F(HdfsTest, RepairAndScriptKeepOwnerAclAndExtendedAttributes) {
  const std::string epoch = HdfsCluster::GetStorePath("EpochNode");
  const auto read_attributes = [&] {
    return cluster_.RunHdfsShell({"-getfacl", epoch}) +
           cluster_.RunHdfsShell({"-getfattr", "-d", epoch});
  };
  cluster_.RunHdfsShell({"-setfacl", "-m", "default:user:guest:rwx", "/rmstore"});
  cluster_.RunHdfsShell({"-chown", "yarn:ops", epoch});
  cluster_.RunHdfsShell(
      {"-setfacl", "--set", "user::rw-,user:audit:rw-,group::---,mask::r--,other::---", epoch});
  cluster_.RunHdfsShell({"-setfattr", "-n", "user.note", "-v", "a = b", epoch});
  cluster_.RunHdfsShell({"-setfattr", "-n", "user.flag", epoch});
  const std::string expected = read_attributes();
  CorruptBlock("delete_blocks", "EpochNode", true);

  ASSERT_EQ(RepairCluster().exit_code, 0);
  EXPECT_EQ(read_attributes(), expected);
  ASSERT_EQ(fixture_.Undo().exit_code, 0);

  const std::string script = fixture_.GetTemporaryDirectory() / "fix";
  RunStatefsck({"repair", cluster_.GetUrl(), "--script", script});
  const Result result =
      RunProgram({script + "/repair.sh"}, {"HDFS=" + GetServerPath("hdfs/bin/hdfs"),
                                           "HADOOP_CONF_DIR=" + cluster_.GetConfOptions()[1]});
  ASSERT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(CheckCluster()["verdict"], "healthy");
  EXPECT_EQ(read_attributes(), expected);
}

TEST_F(HdfsTest, CopyBySuperuserIsOwnedByDaemonUser) {
  const auto list_owners = [&](const std::string& directory) {
    std::istringstream owners(cluster_.RunHdfsShell(
        {"-stat", "%u", directory + "/FSRMStateRoot", directory + "/*/RMAppRoot/*/*"}));
    return std::set<std::string>(std::istream_iterator<std::string>(owners), {});
  };
  cluster_.RunHdfsShell({"-chown", "-R", "yarn", "/rmstore"});
  ASSERT_EQ(RunStatefsck({"copy", cluster_.GetUrl(), cluster_.GetUrl() + "-copy"}).exit_code, 0);
  EXPECT_THAT(list_owners("/rmstore-copy"), ElementsAre("yarn"));
  cluster_.RunHdfsShell({"-mkdir", "/rmstore-prepared"});
  cluster_.RunHdfsShell({"-chown", "rm", "/rmstore-prepared"});
  ASSERT_EQ(fixture_.Run("copy", {cluster_.GetUrl() + "-prepared"}).exit_code, 0);
  EXPECT_THAT(list_owners("/rmstore-prepared"), ElementsAre("rm"));
  cluster_.RunHdfsShell({"-rm", "-r", "-skipTrash", "/rmstore-copy", "/rmstore-prepared"});
}

TEST_F(HdfsTest, DistinguishesLostFromCorruptBlocksAndUndoesRepair) {
  const std::string lost_path = fixture_.App("succeeded");
  cluster_.RunHdfsShell({"-chown", "-R", "yarn:hadoop", "/rmstore"});
  cluster_.RunHdfsShell({"-chmod", "640", HdfsCluster::GetStorePath(lost_path)});
  cluster_.RunHdfsShell(
      {"-setfattr", "-n", "user.note", "-v", "kept", HdfsCluster::GetStorePath(lost_path)});
  CorruptBlock("delete_blocks", lost_path);
  CorruptBlock("delete_blocks", "EpochNode", true);
  CorruptBlock("flip", fixture_.App("killed"));
  CorruptBlock("shorten", fixture_.App("failed"));
  const std::string damaged = ListStoreFiles();
  const Json report = CheckCluster();
  EXPECT_THAT(ListFindingPaths(report),
              ElementsAre("EpochNode", lost_path, fixture_.App("killed"), fixture_.App("failed")));
  EXPECT_THAT(ListFindings(report), ElementsAre("blocker block-lost", "blocker block-lost",
                                                "blocker block-corrupt", "blocker block-corrupt"));

  // Failed attempts alone do not prove that their app has ended.
  EXPECT_EQ(RepairCluster().exit_code, 4);
  const ArgumentList live = {"--max-loss", "live"};
  const Result repaired = RepairCluster(live);
  ASSERT_EQ(repaired.exit_code, 0) << repaired.out << repaired.err;
  EXPECT_THAT(repaired.out, HasSubstr("hdfs dfs -rm -r -skipTrash /rmstore/statefsck-quarantine-"));
  EXPECT_THAT(cluster_.RunHdfsShell({"-ls", HdfsCluster::GetStorePath(lost_path)}),
              testing::ContainsRegex("-rw-r----- +1 yarn hadoop"));
  EXPECT_THAT(cluster_.RunHdfsShell({"-getfattr", "-d", HdfsCluster::GetStorePath(lost_path)}),
              HasSubstr("kept"));
  const Result undone = fixture_.Undo();
  ASSERT_EQ(undone.exit_code, 0) << undone.err;
  EXPECT_EQ(ListStoreFiles(), damaged);
  ASSERT_EQ(RepairCluster(live).exit_code, 0);
  EXPECT_EQ(cluster_.SendCommand("evaluate", {{"path", "/rmstore"}})["apps"].size(), 13);
}

TEST_F(HdfsTest, FallsBackToWebHdfsOnBlockReadFailure) {
  // This record spans several data transfer packets.
  fixture_.Change<yarn::pb::App>(fixture_.App("failed"),
                                 [](auto& app) { app.set_diagnostics(std::string(300'000, 'x')); });
  cluster_.LoadStore(fixture_.GetLocation());
  const DisconnectingProxy proxy(cluster_.GetInfo()["web"][0], DisconnectingProxy::Protocol::kHttp);
  const std::string url = "webhdfs://" + proxy.GetHosts() + "/rmstore";
  EXPECT_EQ(RunStatefsck({"diff", url, fixture_.GetLocation()}).out, "No difference.\n");
  EXPECT_EQ(proxy.GetOpenCount(), 0);
  CorruptBlock("flip", fixture_.App("failed"));
  EXPECT_THAT(ListFindings(ReadReport({"check", url})), ElementsAre("blocker block-corrupt"));
  EXPECT_THAT(proxy.GetOpenCount(), testing::AllOf(testing::Gt(0), testing::Lt(5)));
}

TEST_F(HdfsTest, QuickCheckFindsReportedLostBlocksAndIsNeverHealthy) {
  EXPECT_THAT(ListFindings(CheckCluster({"--quick"})), ElementsAre("unknown hdfs-not-read"));
  CorruptBlock("delete_blocks", "EpochNode", true);
  EXPECT_THAT(ListFindings(CheckCluster({"--quick"})),
              ElementsAre("blocker block-lost", "unknown hdfs-not-read"));
}

TEST_F(HdfsTest, ReportsUnknownUntilStoppedDataNodeRestarts) {
  const Json index = cluster_.SendCommand(
      "datanode_of", {{"path", HdfsCluster::GetStorePath("EpochNode")}})["index"];
  for (const bool dead : {false, true}) {
    cluster_.SendCommand("stop_datanode", {{"index", index}, {"dead", dead}});
    EXPECT_THAT(ListFindings(CheckCluster()),
                testing::AllOf(testing::Not(IsEmpty()), testing::Each("unknown entry-unreachable")))
        << dead;
    EXPECT_EQ(RepairCluster().exit_code, 4);
    EXPECT_THAT(ListFindings(CheckCluster({"--assume-lost"})),
                testing::Contains("blocker block-lost"));
  }
  cluster_.SendCommand("start_datanode", {{"index", index}});
  EXPECT_EQ(CheckCluster()["verdict"], "healthy");
}

TEST_F(HdfsTest, ReportsSafeModeUnclosedFileAndDeniedFile) {
  cluster_.SendCommand("safemode", {{"on", true}});
  EXPECT_THAT(ListFindings(CheckCluster()), ElementsAre("unknown hdfs-safe-mode"));
  cluster_.SendCommand("safemode", {{"on", false}});
  cluster_.RunHdfsShell({"-chmod", "600", HdfsCluster::GetStorePath("EpochNode")});
  EXPECT_THAT(ListFindings(CheckCluster({"--hdfs-user", "guest"})),
              ElementsAre("unknown entry-denied"));
  CorruptBlock("leave_open", fixture_.App("running"));
  EXPECT_THAT(ListFindings(CheckCluster()), ElementsAre("unknown file-unclosed"));
  cluster_.RunHdfsShell({"debug", "recoverLease", "-path",
                         HdfsCluster::GetStorePath(fixture_.App("running")), "-retries", "5"});
  EXPECT_EQ(CheckCluster()["verdict"], "healthy");
}

TEST_F(HdfsTest, StaleEpochUpdateLowersEpochOnRecovery) {
  WriteFile(fixture_.GetTemporaryDirectory() / "old", "\x08\x01");
  cluster_.RunHdfsShell({"-put", fixture_.GetTemporaryDirectory() / "old",
                         HdfsCluster::GetStorePath("EpochNode.new")});
  EXPECT_THAT(ListFindings(CheckCluster()), ElementsAre("loss leftover"));
  cluster_.SendCommand("evaluate", {{"path", "/rmstore"}});
  EXPECT_THAT(ListFindings(CheckCluster()), ElementsAre("loss epoch-too-low", "notice leftover"));
}

TEST_F(HdfsTest, RestoresLostRecordFromSnapshot) {
  const std::string path = HdfsCluster::GetStorePath(fixture_.App("running"));
  cluster_.RunHdfsShell({"dfsadmin", "-allowSnapshot", "/rmstore"});
  cluster_.RunHdfsShell({"-createSnapshot", "/rmstore", "nightly"});
  cluster_.RunHdfsShell({"-put", "-f", fixture_.GetFilePath(fixture_.App("running")), path});
  CorruptBlock("delete_blocks", fixture_.App("running"), true);
  EXPECT_THAT(RepairCluster().out, HasSubstr("/rmstore/.snapshot/nightly"));
  EXPECT_EQ(RunStatefsck({"show", cluster_.GetUrl(), fixture_.GetAppId("running")}).out,
            fixture_.Run("show", {fixture_.GetAppId("running")}).out);
  cluster_.RunHdfsShell({"-deleteSnapshot", "/rmstore", "nightly"});
}

TEST(HdfsFailoverTest, ReadsPagedListingsDuringFailover) {
  HdfsCluster cluster({"ha", "dfs.ls.limit=5"});
  cluster.LoadStore(TemporaryStore().GetLocation());
  // Scans run back to back, so that the failovers occur during some of them.
  auto failovers = std::async(std::launch::async, [&] {
    for (int i = 0; i < 3; ++i) cluster.SendCommand("failover");
  });
  for (bool done = false; !done;) {
    done = failovers.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    const Json report = ReadReport(ArgumentList{"check"} + cluster.GetConfOptions());
    EXPECT_THAT(ListFindings(report), IsEmpty());
    EXPECT_EQ(report["contents"], "13 apps (4 running), 7 tokens");
  }
  failovers.get();
  EXPECT_THAT(RunStatefsck({"check", cluster.GetUrl()}).err, HasSubstr("no active NameNode"));
}

// In an encryption zone, raw blocks pass their checksums but contain ciphertext.
TEST(HdfsEncryptionZoneTest, ReadsDecryptedContent) {
  const TemporaryStore store;
  HdfsCluster cluster(
      {"hadoop.security.key.provider.path=jceks://file" + store.GetTemporaryDirectory() / "keys"});
  cluster.SendCommand("encrypt", {{"path", "/rmstore"}});
  cluster.SendCommand("put", {{"local", store.GetLocation() + "/FSRMStateRoot"},
                              {"path", "/rmstore/FSRMStateRoot"}});
  const Result result = RunStatefsck({"diff", store.GetLocation(), cluster.GetUrl()});
  EXPECT_EQ(result.out, "No difference.\n") << result.err;
}

// DataNodes that require block access tokens or encrypted transfer are read only through WebHDFS.
TEST(SecureDataNodeTest, ReadsThroughWebHdfs) {
  const TemporaryStore store;
  HdfsCluster cluster({"dfs.block.access.token.enable=true", "dfs.encrypt.data.transfer=true"});
  cluster.LoadStore(store.GetLocation());
  const Result result = RunStatefsck({"diff", store.GetLocation(), cluster.GetUrl()});
  EXPECT_EQ(result.out, "No difference.\n") << result.err;
}

TEST(SecureHdfsTest, RepairsWithKerberosOverTls) {
  HdfsCluster cluster({"kerberos", "tls"});
  const TemporaryStore store;
  store.Write("EpochNode", "\x0f");
  cluster.LoadStore(store.GetLocation());
  const ArgumentList location = {"s" + cluster.GetUrl(), "--ca-file", cluster.GetInfo()["ca_file"]};
  const ArgumentList kerberos_environment = {
      "KRB5_CONFIG=" + cluster.GetInfo()["krb5_conf"].get<std::string>(),
      "KRB5CCNAME=" + store.GetTemporaryDirectory() / "cache"};
  EXPECT_THAT(RunStatefsck({"check", location[0]}, kerberos_environment).err,
              HasSubstr("certificate"));
  EXPECT_THAT(RunStatefsck(ArgumentList{"check"} + location, kerberos_environment).err,
              HasSubstr("kinit"));
  const Result result = RunStatefsck(
      ArgumentList{"repair"} + location + store.GetApplyOptions(),
      kerberos_environment +
          ArgumentList{"KRB5_CLIENT_KTNAME=" + cluster.GetInfo()["keytab"].get<std::string>()});
  EXPECT_EQ(result.exit_code, 0) << result.out << result.err;
  EXPECT_THAT(result.out + result.err, testing::Not(HasSubstr("delegation")));
}

// A job is running under a real NodeManager when blocks under the store are lost.
class LostBlockTest : public testing::Test {
 protected:
  void SetUp() override {
    cluster_.SendCommand("start_rm", {{"log", log_path_}});
    cluster_.SendCommand("stop_rm");
    epoch_ = cluster_.SendCommand("start_rm", {{"log", log_path_}})["epoch"];
    cluster_.SendCommand("start_nm");
    finished_app_id_ =
        cluster_.SendCommand("submit", {{"queue", "default"}, {"name", "done"}})["id"];
    running_app_id_ =
        cluster_.SendCommand("submit", {{"queue", "etl"}, {"name", "held"}, {"hold", true}})["id"];
    cluster_.SendCommand("stop_rm");
    lost_paths_ = {"EpochNode", fmt::format("RMAppRoot/{0}/{0}", finished_app_id_),
                   fmt::format("RMAppRoot/{0}/{0}", running_app_id_)};
    for (const std::string& path : lost_paths_)
      cluster_.SendCommand("delete_blocks",
                           {{"path", HdfsCluster::GetStorePath(path)}, {"report", true}});
    ASSERT_EQ(cluster_.SendCommand("start_rm", {{"log", log_path_}})["active"], false);
  }

  void ExpectJobSucceeds() {
    const Json started = cluster_.SendCommand("start_rm", {{"log", log_path_}});
    ASSERT_EQ(started["active"], true) << started;
    EXPECT_GT(started["epoch"], epoch_);
    EXPECT_EQ(cluster_.SendCommand("app", {{"id", finished_app_id_}})["final_status"], "SUCCEEDED");
    cluster_.SendCommand("release", {{"id", running_app_id_}});
    const Json job =
        cluster_.SendCommand("app", {{"id", running_app_id_}, {"wait_until_final", true}});
    EXPECT_EQ(job["final_status"], "SUCCEEDED") << job;
    EXPECT_EQ(job["attempt"], 1);
    EXPECT_EQ(job["queue"], "root.etl");
    EXPECT_THAT(job["containers"].back().get<std::string>(),
                HasSubstr(fmt::format("_e{}_", started["epoch"].get<int>())));
  }

  HdfsCluster cluster_;
  std::string log_path_ = cluster_.GetTemporaryDirectory() / "rm.log";
  Json epoch_;
  std::string finished_app_id_;
  std::string running_app_id_;
  ArgumentList lost_paths_;
};

TEST_F(LostBlockTest, RepairsThroughWebHdfs) {
  const Json report =
      ReadReport(ArgumentList{"check", "--evidence", log_path_} + cluster_.GetConfOptions());
  EXPECT_THAT(ListFindingPaths(report), UnorderedElementsAreArray(lost_paths_));
  EXPECT_THAT(report["findings"][0]["message"].get<std::string>(),
              HasSubstr("caused the BlockMissingException"));
  const Result result =
      RunStatefsck(ArgumentList{"repair", "--apply", "--yes", "--evidence", log_path_} +
                   cluster_.GetConfOptions());
  ASSERT_EQ(result.exit_code, 0) << result.out << result.err;
  ExpectJobSucceeds();
}

TEST_F(LostBlockTest, RepairsWithScriptPlannedFromCopy) {
  const TemporaryDirectory& directory = cluster_.GetTemporaryDirectory();
  cluster_.RunHdfsShell({"-get", "/rmstore", directory / "copy"});
  WriteFile(directory / "ls.txt", cluster_.RunHdfsShell({"-ls", "-R", "/rmstore"}));
  WriteFile(directory / "fsck.txt",
            cluster_.RunHdfsShell({"fsck", "/rmstore", "-files", "-blocks", "-locations"}));
  WriteFile(directory / "plain-fsck.txt", cluster_.RunHdfsShell({"fsck", "/rmstore"}));
  WriteFile(directory / "report.txt", cluster_.RunHdfsShell({"dfsadmin", "-report"}));
  const ArgumentList copy = {directory / "copy", "--evidence", directory / "ls.txt", "--evidence",
                             directory / "fsck.txt"};
  const ArgumentList report = {"--evidence", directory / "report.txt"};
  EXPECT_THAT(ListFindings(ReadReport(ArgumentList{"check"} + copy)),
              testing::Each("unknown entry-unreachable"));
  EXPECT_THAT(ListFindingPaths(ReadReport(ArgumentList{"check", directory / "copy", "--evidence",
                                                       directory / "plain-fsck.txt"} +
                                          report)),
              UnorderedElementsAreArray(lost_paths_));
  const Result planned =
      RunStatefsck(ArgumentList{"repair", "--evidence", log_path_, "--script", directory / "fix"} +
                   copy + report);
  ASSERT_EQ(planned.exit_code, 2) << planned.out << planned.err;

  const ArgumentList shell_environment = {"HDFS=" + GetServerPath("hdfs/bin/hdfs"),
                                          "HADOOP_CONF_DIR=" + cluster_.GetConfOptions()[1]};
  const auto run_script = [&](const char* script) {
    EXPECT_EQ(RunProgram({"shellcheck", directory / script}).out, "");
    const Result result = RunProgram({directory / script}, shell_environment);
    ASSERT_EQ(result.exit_code, 0) << script << result.err;
  };
  run_script("fix/repair.sh");
  run_script("fix/undo.sh");
  EXPECT_THAT(ListFindingPaths(ReadReport({"check", cluster_.GetUrl()})),
              UnorderedElementsAreArray(lost_paths_));
  run_script("fix/repair.sh");
  ExpectJobSucceeds();
}

}  // namespace
}  // namespace statefsck::test
