#include <gmock/gmock.h>

#include <filesystem>

#include "formats/digest.h"
#include "formats/zookeeper/snapshot.h"
#include "scanners/zookeeper/tree_source.h"
#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Json RunJsonCheck(const ArgumentList& arguments) {
  return RunStatefsck(ArgumentList{"check", "--format", "json"} + arguments)
      .ParseJson()["stores"]
      .at(0);
}

TEST(TreeSourceTest, ContainerZnodeIsNotEphemeral) {
  zookeeper::TreeSource source;
  source.tree.AddWithParents("container", {.stat = {.owner = INT64_MIN}});
  source.tree.AddWithParents("lock", {.stat = {.owner = 1}});
  EXPECT_FALSE(source.Read("container").metadata().ephemeral());
  EXPECT_TRUE(source.Read("lock").metadata().ephemeral());
}

// Moves the transaction logs to "logs/version-2" in the temporary directory.
void SeparateLogs(const TemporaryStore& store) {
  RunProgram({"sh", "-c",
              "cd $0 && mkdir -p logs/version-2 && mv store/version-2/log.* logs/version-2",
              store.GetTemporaryDirectory().GetPath()});
}

TEST(ZooKeeperFileTest, ReadsLogsFromSeparateDirectory) {
  const TemporaryStore store(kZooKeeper);
  store.Write("EpochNode", "\x0f");
  SeparateLogs(store);
  const ArgumentList logs = {"--zk-log-dir", store.GetTemporaryDirectory() / "logs"};
  EXPECT_THAT(ListFindings(store.RunCheck(logs)), ElementsAre("blocker epoch-corrupt"));
  EXPECT_THAT(ListFindings(RunJsonCheck({store.GetTemporaryDirectory().GetPath()})),
              ElementsAre("blocker epoch-corrupt"));
  const DirectorySnapshot snapshots = store.TakeSnapshot();
  store.ApplyRepair(logs);
  EXPECT_EQ(store.TakeSnapshot(), snapshots);
}

TEST(ZooKeeperFileTest, FuzzySnapshotIsHealthy) {
  const TemporaryStore store(kZooKeeper);
  store.DeleteEntry(store.Attempt("succeeded", 1));
  const std::string snapshot = zookeeper::EncodeSnapshot(store.Open().ensemble->GetLeader().tree);
  WriteFile(store.GetTemporaryDirectory() / "copy/snapshot.5", snapshot);
  const Json report = RunJsonCheck({store.GetTemporaryDirectory() / "copy/snapshot.5"});
  EXPECT_THAT(ListFindings(report), Contains("notice zookeeper-snapshot-fuzzy"));
  EXPECT_THAT(ListFindings(report), Contains("notice attempt-outcome-lost"));
  EXPECT_EQ(report["verdict"], "healthy");
}

TEST(ZooKeeperFileTest, DetectsStandaloneSnapshotWithAnyNameAndCompression) {
  const TemporaryStore store(kZooKeeper);
  WriteFile(store.GetTemporaryDirectory() / "backup.bin",
            zookeeper::EncodeSnapshot(store.Open().ensemble->GetLeader().tree));
  RunProgram({"gzip", "-k", store.GetTemporaryDirectory() / "backup.bin"});
  for (const char* name : {"backup.bin", "backup.bin.gz"}) {
    const Json report = RunJsonCheck({store.GetTemporaryDirectory() / name});
    EXPECT_THAT(ListFindings(report), ElementsAre("notice zookeeper-snapshot-alone"));
    EXPECT_EQ(report["contents"], "13 apps (4 running), 7 tokens");
  }
}

TEST(ZooKeeperExportTest, ChecksAndRepairsZkShellAndZoocreeperExports) {
  const TemporaryStore store(kZooKeeper);
  store.Write("EpochNode", "\x0f");
  Json zk_shell_export;
  Json zoocreeper_export;
  const Store opened = store.Open();
  for (const auto& [path, node] : opened.ensemble->GetLeader().tree.GetNodes()) {
    const Json data = node.data ? Json(EncodeBase64(*node.data)) : Json();
    zk_shell_export["/" + path] = {
        {"content", data},
        {"acls", {{{"perms", 31}, {"id", {{"scheme", "world"}, {"id", "anyone"}}}}}}};
    zoocreeper_export["/" + path] = {
        {"data", data},
        {"mzxid", node.stat.mzxid},
        {"acls", {{{"perms", 31}, {"scheme", "world"}, {"id", "anyone"}}}}};
  }
  for (const Json& document : {zk_shell_export, zoocreeper_export}) {
    const TemporaryDirectory directory;
    WriteFile(directory / "export", "\xef\xbb\xbf" + document.dump(1));
    EXPECT_THAT(ListFindings(RunJsonCheck({directory / "export"})),
                ElementsAre("blocker epoch-corrupt", "notice zookeeper-export"));
    EXPECT_EQ(
        RunStatefsck({"repair", directory / "export", "--output", directory / "new"}).exit_code, 0);
    WriteFile(directory / "export", document.dump().substr(0, 5000));
    EXPECT_THAT(RunStatefsck({"check", directory / "export"}).err, HasSubstr("truncated"));
  }
}

TEST(ZooKeeperFileTest, RequiresStoreOptionForTwoStores) {
  const TemporaryStore store(kZooKeeper);
  const Store opened = store.Open();
  zookeeper::Tree tree = opened.ensemble->GetLeader().tree;
  tree.AddWithParents("other/place/ZKRMStateRoot/EpochNode", {.data = "\x0f"});
  WriteFile(store.GetTemporaryDirectory() / "two/version-2/snapshot.fff",
            zookeeper::EncodeSnapshot(tree));
  const std::string location = store.GetTemporaryDirectory() / "two";
  EXPECT_EQ(RunStatefsck({"check", location, "--format", "json"}).ParseJson()["stores"].size(), 2);
  EXPECT_THAT(RunStatefsck({"list", location}).err, HasSubstr("choose with --store"));
  EXPECT_EQ(RunStatefsck({"repair", location, "--store", "/rmstore"}).exit_code, 0);
}

TEST(ZooKeeperLimitTest, RemovesOldestFinishedAppsFromOversizedListing) {
  const TemporaryStore store(kZooKeeper);
  const ArgumentList limit = {"--jute-maxbuffer", "500"};
  EXPECT_THAT(ListFindings(store.RunCheck(limit)), Contains("blocker listing-too-large"));
  const Json plan = store.Plan(limit);
  const auto is_removed = [&](const char* scenario) {
    return std::ranges::any_of(plan["steps"], [&](const Json& step) {
      return step["action"] == "remove" && step["path"] == store.App(scenario);
    });
  };
  EXPECT_TRUE(is_removed("succeeded"));
  EXPECT_FALSE(is_removed("succeeded-second-attempt"));
  EXPECT_FALSE(is_removed("running"));
}

class EnsembleMemberTest : public testing::Test {
 protected:
  EnsembleMemberTest() {
    for (const char* id : {"1", "2", "3"}) {
      CopyDirectory(store_.GetLocation(), GetMemberDirectory(id));
      WriteFile(GetMemberDirectory(id) + "/myid", id);
      WriteFile(GetMemberDirectory(id) + "/version-2/currentEpoch", "0");
      WriteFile(GetMemberDirectory(id) + "/version-2/acceptedEpoch", "0");
    }
  }

  std::string GetMemberDirectory(const std::string& id) const { return members_ / ("member" + id); }

  TemporaryStore store_{kZooKeeper};
  TemporaryDirectory members_;
};

TEST_F(EnsembleMemberTest, ReportsDivergenceAtSameZxid) {
  for (const char* id : {"1", "2", "3"}) {
    const TemporaryStore edited(kZooKeeper);
    edited.Write("note", id == std::string("1") ? "one" : "others");
    RunProgram({"cp", "-r", edited.GetFilePath(""), GetMemberDirectory(id)});
  }
  const Json report = RunJsonCheck({members_.GetPath()});
  EXPECT_THAT(ListFindings(report), Contains("loss zookeeper-members-differ"));
  EXPECT_EQ(report["findings"][0]["path"], GetMemberDirectory("1") + "/version-2");
}

TEST_F(EnsembleMemberTest, BlocksOnlyWithoutValidMajority) {
  WriteFile(GetMemberDirectory("1") + "/version-2/currentEpoch", "garbage");
  EXPECT_THAT(ListFindings(RunJsonCheck({members_.GetPath()})),
              ElementsAre("loss zookeeper-epoch-invalid"));
  WriteFile(GetMemberDirectory("2") + "/version-2/currentEpoch", "7");
  EXPECT_THAT(ListFindings(RunJsonCheck({members_.GetPath()})),
              Contains("blocker zookeeper-epoch-invalid"));
}

}  // namespace
}  // namespace statefsck::test
