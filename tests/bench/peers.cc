// Compares statefsck with the tools that an operator would otherwise use.
#include <filesystem>

#include "scanners/core/parallel.h"
#include "scanners/io/file.h"
#include "tests/bench/timing.h"
#include "tests/support/hdfs_cluster.h"
#include "tests/support/oracle.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

constexpr int kStatefsckRunCount = 7;
constexpr int kJavaRunCount = 3;

void PrintRow(const std::string& workload, const Result& statefsck_result,
              const std::string& peer_name, const Result& peer_result) {
  PrintCells({workload, FormatMeasurement(statefsck_result), peer_name,
              FormatMeasurement(peer_result),
              fmt::format("{:.2f}x", peer_result.seconds / statefsck_result.seconds)});
}

Result MeasureCheck(const std::string& location) {
  return MeasureMedian({STATEFSCK_PROGRAM, "check", location}, kStatefsckRunCount);
}

Result MeasureLoadState(const char* backend, const std::string& store_location,
                        int run_count = kJavaRunCount) {
  return MeasureMedian({GetServerPath("hadoop-3.5.0"), "load", backend, store_location}, run_count);
}

// Undoes the prune afterwards, so that the peer gets the same store.
Result MeasurePrune(const std::string& location, const char* keep_count) {
  const TemporaryDirectory journal;
  Result result = MeasureCommand({STATEFSCK_PROGRAM, "prune", location, "--keep", keep_count,
                                  "--apply", "--yes", "--journal", journal.GetPath()});
  MeasureCommand({STATEFSCK_PROGRAM, "undo", journal.GetPath(), "--yes"});
  return result;
}

void ReadDirectory(int parent, const std::string& name, bool may_parallelize) {
  thread_local std::string buffer;
  const Descriptor directory(openat(parent, name.c_str(), kOpenToRead));
  std::vector<Child> children;
  ListDirectory(*directory, children);
  const bool is_parallel = may_parallelize && children.size() > 64;
  const auto read = [&](int /*worker*/, size_t i) {
    if (children[i].type == NODE_DIRECTORY)
      return ReadDirectory(*directory, children[i].name, may_parallelize && !is_parallel);
    ReadToEnd(*Descriptor(openat(*directory, children[i].name.c_str(), kOpenToRead)), buffer);
  };
  if (is_parallel) return ParallelFor(children.size(), 64, read);
  for (size_t i = 0; i < children.size(); ++i) read(0, i);
}

Result MeasureWithColdCache(const ArgumentList& command) {
  MeasureCommand({"sh", "-c", "sync; echo 3 >/proc/sys/vm/drop_caches"});
  return MeasureCommand(command);
}

void PrintFileSystemRows(const std::string& directory) {
  GenerateStore("filesystem", {.apps = 100'000}, directory);
  const Result statefsck_result = MeasureCheck(directory);
  const std::string workload = "`check`, FileSystem, 100,000 apps";
  const ArgumentList read = {GetExecutablePath(), "read", directory};
  PrintRow(workload, statefsck_result, "Only reading every file",
           MeasureMedian(read, kStatefsckRunCount));
  PrintRow(workload, statefsck_result, "`loadState()`",
           MeasureLoadState("filesystem", directory, 1));
  if (geteuid() != 0) return;
  const Result cold = MeasureWithColdCache({STATEFSCK_PROGRAM, "check", directory});
  PrintRow(workload + ", cold cache", cold, "Only reading every file", MeasureWithColdCache(read));
}

void PrintPruneRow(const std::string& directory) {
  const std::string store = directory + "/store";
  GenerateStore("filesystem", {.apps = 100'000}, store);
  MeasureCommand(
      {"sh", "-c",
       R"("$0" list "$1" --keep 1000 --format csv | cut -d, -f2 | tail -n +2 >"$2/ids"; mkdir "$2/saved")",
       STATEFSCK_PROGRAM, store, directory});
  const Result statefsck_result = MeasurePrune(store, "1000");
  sync();
  PrintRow(
      "`prune --apply`, FileSystem, 100,000 apps to 1,000", statefsck_result,
      "`cp -a`, then `rm -rf`",
      MeasureCommand(
          {"sh", "-ec",
           R"(cd "$0/store/FSRMStateRoot/RMAppRoot"; xargs cp -at "$0/saved" <"$0/ids"; xargs rm -rf <"$0/ids")",
           directory}));
}

void PrintLevelDbRow(const std::string& directory) {
  GenerateStore("leveldb", {.apps = 100'000}, directory);
  const Result statefsck_result = MeasureCheck(directory);
  PrintRow("`check`, LevelDB, 100,000 apps", statefsck_result, "`loadState()`",
           MeasureLoadState("leveldb", directory));
}

void PrintSnapshotRow(const std::string& directory) {
  GenerateStore("zookeeper", {.apps = 95'000, .launch_bytes = 7600}, directory);
  const std::string snapshot = directory + "/version-2/snapshot.1";
  const ArgumentList formatter = {GetServerPath("zookeeper-3.9.4"), "-Xmx4g",
                                  "org.apache.zookeeper.server.SnapshotFormatter", snapshot};
  PrintRow(fmt::format("`check`, ZooKeeper snapshot, {} MB",
                       std::filesystem::file_size(snapshot) / 1'000'000),
           MeasureCheck(snapshot), "`SnapshotFormatter`", MeasureMedian(formatter, kJavaRunCount));
}

void PrintLiveZooKeeperRow(const std::string& directory) {
  GenerateStore("zookeeper", {.apps = 10'000}, directory);
  const ZooKeeperServer server({.data_directories = {directory}, .java_options = {kFullJitOption}});
  // Warms up the server's JIT compiler, as production load would.
  MeasureCheck(server.GetUrl());
  const Result peer_result = MeasureLoadState("zookeeper", server.GetHosts());
  PrintRow("`check`, live ZooKeeper, 10,000 apps", MeasureCheck(server.GetUrl()), "`loadState()`",
           peer_result);
}

void PrintLivePruneRow(const std::string& directory) {
  GenerateStore("zookeeper", {.apps = 5000}, directory);
  const ZooKeeperServer server({.data_directories = {directory}, .java_options = {kFullJitOption}});
  for (int warmup_run = 0; warmup_run < 4; ++warmup_run) MeasurePrune(server.GetUrl(), "0");
  const Result statefsck_result = MeasurePrune(server.GetUrl(), "0");
  PrintRow("`prune --apply`, live ZooKeeper, 5,000 apps", statefsck_result, "`zkCli deleteall`",
           MeasureCommand({GetServerPath("zookeeper-3.9.4"), "org.apache.zookeeper.ZooKeeperMain",
                           "-server", server.GetHosts(), "deleteall",
                           "/rmstore/ZKRMStateRoot/RMAppRoot"}));
}

void PrintHdfsRows(const std::string& directory) {
  constexpr int kLostFileCount = 20;
  GenerateStore("filesystem", {.apps = 2000}, directory);
  // Uses Hadoop's default retry window for a missing block, and full JIT compilation.
  setenv("CLUSTER_JAVA_OPTS", kFullJitOption, 1);
  HdfsCluster cluster({"dfs.client.retry.window.base=3000"});
  cluster.LoadStore(directory);
  const std::string uri = cluster.GetInfo()["rpc"].get<std::string>() + "/rmstore";
  const ArgumentList check = {STATEFSCK_PROGRAM, "check", cluster.GetUrl()};
  MeasureMedian(check, kJavaRunCount);
  const Result peer_result = MeasureMedian({GetServerPath("hdfs/load"), uri}, kJavaRunCount);
  PrintRow("`check`, HDFS, 2,000 apps", MeasureMedian(check, kJavaRunCount), "`loadState()`",
           peer_result);
  std::filesystem::directory_iterator app(directory + "/FSRMStateRoot/RMAppRoot");
  for (int i = 0; i < kLostFileCount; ++i, ++app) {
    cluster.SendCommand("delete_blocks",
                        {{"path", HdfsCluster::GetStorePath(fmt::format(
                                      "RMAppRoot/{0}/{0}", app->path().filename().string()))},
                         {"report", true}});
  }
  const Result statefsck_result = MeasureMedian(check, kJavaRunCount, 2);
  // Measured once: a run takes minutes, nearly all in retry delays.
  PrintRow("`check`, HDFS, 2,000 apps, 20 files known lost", statefsck_result, "`hdfs dfs -get`",
           MeasureCommand({GetServerPath("hdfs/bin/hdfs"), "dfs", "-get", uri, directory + "/copy"},
                          1, {"HADOOP_CONF_DIR=" + cluster.GetConfOptions()[1]}));
}

void PrintSmallStoreRow(const std::string& directory) {
  GenerateStore("filesystem", {.apps = 20}, directory);
  Result slowest;
  for (const ArgumentList& arguments :
       std::vector<ArgumentList>{{"check"},
                                 {"repair"},
                                 {"prune", "--keep", "5"},
                                 {"list"},
                                 {"stats"},
                                 {"timeline"},
                                 {"diff", directory},
                                 {"show", "application_1790000000000_0001"},
                                 {"check", "--format", "html"}}) {
    const Result result = MeasureMedian(ArgumentList{STATEFSCK_PROGRAM, arguments[0], directory} +
                                            ArgumentList(arguments.begin() + 1, arguments.end()),
                                        kStatefsckRunCount);
    if (result.seconds > slowest.seconds) slowest = result;
  }
  PrintRow("The slowest read-only command, 20 apps", slowest, "`java -version`",
           MeasureMedian({"java", "-version"}, kStatefsckRunCount));
}

}  // namespace

void ReadEveryFile(const std::string& directory) { ReadDirectory(AT_FDCWD, directory, true); }

const BenchmarkList& ListPeerBenchmarks() {
  static const BenchmarkList rows = {{"filesystem", PrintFileSystemRows},
                                     {"leveldb", PrintLevelDbRow},
                                     {"snapshot", PrintSnapshotRow},
                                     {"live", PrintLiveZooKeeperRow},
                                     {"prune", PrintPruneRow},
                                     {"live-prune", PrintLivePruneRow},
                                     {"small", PrintSmallStoreRow},
                                     {"hdfs", PrintHdfsRows}};
  return rows;
}

}  // namespace statefsck::test
