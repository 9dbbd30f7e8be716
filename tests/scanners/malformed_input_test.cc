// Each input must produce a clear result within time and memory limits, and change nothing outside
// the store.
#include <gmock/gmock.h>

#include <filesystem>
#include <future>

#include "formats/plan/envelope.h"
#include "repair/core/plan.h"
#include "repair/journal/plan_file.h"
#include "tests/support/defects.h"
#include "tests/support/proxy.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;

Result RunWithLimits(const ArgumentList& arguments) {
  Result result = RunProgram(ArgumentList{"timeout", "100", STATEFSCK_PROGRAM} + arguments,
                             {"YARN_CONF_DIR=", "HADOOP_CONF_DIR="});
  EXPECT_LE(result.exit_code, 4) << arguments[0] << result.err;
#if !defined(STATEFSCK_SANITIZED)
  EXPECT_LT(result.peak_kb, 600'000) << arguments[0] << " " << arguments[1];
#endif
  return result;
}

void RunSetupScript(const TemporaryStore& store, const std::string& script) {
  const Result result =
      RunProgram({"bash", "-ec", "cd \"$0\"; " + script, store.GetTemporaryDirectory().GetPath()});
  if (result.exit_code != 0) throw Error("{}", result.err);
}

TEST(SpecialFileTest, NeverOpensFifoOrFollowsSymlink) {
  for (const std::string& fixture : {kFiles, kLevelDb, kZooKeeper}) {
    for (const std::string create_command : {"mkfifo $f", "ln -s $PWD/outside/file $f",
                                             "ln -s $PWD/outside $f", "ln -s /dev/zero $f"}) {
      const TemporaryStore store(fixture);
      WriteFile(store.GetTemporaryDirectory() / "outside/file", "FAKE-PASSWORD");
      const DirectorySnapshot outside =
          ReadDirectorySnapshot(store.GetTemporaryDirectory() / "outside");
      const std::string target_record =
          fixture == kFiles ? store.App("killed") : (fixture == kLevelDb ? "000005.sst" : "log.59");
      RunSetupScript(store, fmt::format("f={}; rm $f; {}; tar -cf a.tar store",
                                        store.GetFilePath(target_record), create_command));
      for (const std::string& location :
           {store.GetLocation(), store.GetTemporaryDirectory() / "a.tar"}) {
        EXPECT_NE(RunWithLimits({"check", location}).exit_code, 0) << fixture << create_command;
        for (const ArgumentList& command : std::vector<ArgumentList>{
                 {"list", location, "--raw"},
                 {"stats", location},
                 {"diff", location, location},
                 {"copy", location, location + "-copy"},
                 {"repair", location, "--output", location + "-new"},
                 ArgumentList{"prune", location, "--keep", "0"} + store.GetApplyOptions(),
                 ArgumentList{"repair", location} + store.GetApplyOptions()}) {
          const Result result = RunWithLimits(command);
          EXPECT_THAT(result.out + result.err, testing::Not(HasSubstr("FAKE-PASSWORD")));
        }
      }
      EXPECT_EQ(ReadDirectorySnapshot(store.GetTemporaryDirectory() / "outside"), outside);
    }
  }
}

TEST(ArchiveMemberTest, CannotWriteThroughALinkOrMakeADevice) {
  const TemporaryStore store;
  RunSetupScript(
      store,
      "mkdir -p outside a/FSRMStateRoot b/FSRMStateRoot/link; ln -s $PWD/outside "
      "a/FSRMStateRoot/link; "
      "echo x >b/FSRMStateRoot/link/file; tar -cf a.tar -C store FSRMStateRoot; cp a.tar "
      "device.tar; "
      "tar -rf a.tar -C a FSRMStateRoot/link; tar -rf a.tar -C b FSRMStateRoot/link/file; "
      "tar -rf device.tar -C /dev --transform s,null,FSRMStateRoot/null, null");
  RunWithLimits(
      {"copy", store.GetTemporaryDirectory() / "a.tar", store.GetTemporaryDirectory() / "new"});
  EXPECT_TRUE(std::filesystem::is_empty(store.GetTemporaryDirectory() / "outside"));
  EXPECT_THAT(RunWithLimits({"copy", store.GetTemporaryDirectory() / "device.tar",
                             store.GetTemporaryDirectory() / "newer"})
                  .err,
              HasSubstr("is a device"));
}

TEST(DecompressionBombTest, RejectsOversizedInput) {
  const TemporaryStore store;
  RunSetupScript(
      store,
      "yes | head -c 300M | zstd -qo text.tar.zst; head -c 64M /dev/zero | gzip -1 >part; "
      "for i in {1..70}; do cat part; done >zeros.gz; yes | head -c 300M | zip -q9 text.zip -; "
      "truncate -s 1T hole; tar -Scf sparse.tar hole; rm hole");
  for (const char* name : {"text.tar.zst", "zeros.gz", "text.zip", "sparse.tar"})
    EXPECT_THAT(RunWithLimits({"check", store.GetTemporaryDirectory() / name}).err,
                HasSubstr("unpacks to more than"))
        << name;
  std::filesystem::resize_file(store.GetFilePath(store.App("killed")), size_t{1} << 40);
  EXPECT_THAT(RunWithLimits({"check", store.GetLocation()}).out, HasSubstr("entry-too-large"));
}

TEST(PathTraversalTest, PlanAndJournalCannotWriteOutsideStore) {
  const TemporaryStore store;
  WriteFile(store.GetTemporaryDirectory() / "outside/file", "kept");
  std::filesystem::create_directory_symlink(store.GetTemporaryDirectory() / "outside",
                                            store.GetFilePath("link"));
  for (const std::string& path : ArgumentList{
           "../../outside/file", store.GetTemporaryDirectory() / "outside/file", "link/file"}) {
    Plan plan;
    *plan.mutable_store() = store.Open().address;
    plan.set_store_fingerprint(ComputeFingerprint(*store.Open().source));
    Step& step = *plan.add_steps();
    step.set_path(path);
    step.set_replaces(ComputeNodeFingerprint(Node()));
    *step.mutable_result() = ToNode({.type = NODE_FILE, .data = "overwritten"});
    SavePlan(plan, store.GetTemporaryDirectory() / "plan");
    const TemporaryDirectory journals;
    EXPECT_EQ(RunWithLimits({"apply", store.GetTemporaryDirectory() / "plan", "--yes", "--journal",
                             journals / "a"})
                  .exit_code,
              3)
        << path;
    Journal journal;
    *journal.mutable_store() = plan.store();
    journal.add_changes()->set_path(path);
    *journal.mutable_changes(0)->mutable_before() = step.result();
    WriteFile(journals / "b/0001-applied.journal", EncodeEnvelope("journal", journal));
    EXPECT_GE(RunWithLimits({"undo", journals / "b", "--yes"}).exit_code, 3) << path;
  }
  EXPECT_EQ(ReadFile(store.GetTemporaryDirectory() / "outside/file"), "kept");
  RunSetupScript(store, "mkdir pipe; mkfifo pipe/0001-applied.journal");
  EXPECT_THAT(RunWithLimits({"undo", store.GetTemporaryDirectory() / "pipe"}).err,
              HasSubstr("not a regular file"));
  EXPECT_THAT(RunWithLimits({"apply", "/dev/zero"}).err, HasSubstr("is a device"));
}

TEST(FaultyServerTest, TimesOutWithoutResponse) {
  const Listener silent_server([](int connection) {
    while (!ReceiveSome(connection).empty()) {
    }
  });
  auto zookeeper =
      std::async([&] { return RunWithLimits({"check", "zk://" + silent_server.GetHosts()}).err; });
  EXPECT_THAT(RunWithLimits({"check", "webhdfs://" + silent_server.GetHosts()}).err,
              HasSubstr("no active NameNode answers"));
  EXPECT_THAT(zookeeper.get(), HasSubstr("no ZooKeeper answers"));
}

TEST(FaultyServerTest, AbortsEndlessPagedListing) {
  std::atomic<int> page_count = 0;
  const Listener endless_server([&](int connection) {
    for (std::string request = ReceiveSome(connection); !request.empty();
         request = ReceiveSome(connection)) {
      const Json status = {
          {"type", "DIRECTORY"},   {"owner", "a"},
          {"group", "a"},          {"permission", "755"},
          {"modificationTime", 0}, {"replication", 0},
          {"length", 0},           {"pathSuffix", fmt::format("{:09}", ++page_count)}};
      const std::string body =
          Json{{"FileStatus", status},
               {"DirectoryListing",
                {{"remainingEntries", 1},
                 {"partialListing", {{"FileStatuses", {{"FileStatus", {status}}}}}}}}}
              .dump();
      SendAll(connection,
              fmt::format("HTTP/1.1 200 OK\r\nContent-Length: {}\r\n\r\n{}", body.size(), body));
    }
  });
  EXPECT_THAT(RunWithLimits({"check", "webhdfs://" + endless_server.GetHosts()}).err,
              HasSubstr("does not end"));
  EXPECT_LT(page_count, 1000);
}

// The sanitizers reserve terabytes of address space.
#ifndef STATEFSCK_SANITIZED
Result RunWithAddressSpaceLimit(int limit_kb, const ArgumentList& arguments) {
  return RunProgram(
      ArgumentList{"prlimit", fmt::format("--as={}", int64_t{limit_kb} << 10), STATEFSCK_PROGRAM} +
          arguments,
      {"YARN_CONF_DIR=", "HADOOP_CONF_DIR="});
}

TEST(MemoryLimitTest, StoreThatDoesNotFitLeavesOtherVerdicts) {
  const TemporaryStore store;
  RunSetupScript(store, "tar -czf small.tgz store; yes | head -c 250M | gzip -1 >large.tgz");
  const Result result =
      RunWithAddressSpaceLimit(350'000, {"check", store.GetTemporaryDirectory() / "large.tgz",
                                         store.GetTemporaryDirectory() / "small.tgz"});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, HasSubstr("large.tgz: out of memory"));
  EXPECT_THAT(result.out, HasSubstr("HEALTHY"));
}

TEST(MemoryLimitTest, AllocationFailureIsExitCode3) {
  const TemporaryStore store;
  std::filesystem::resize_file(store.GetFilePath(store.App("killed")), size_t{250} << 20);
  const Result result = RunWithAddressSpaceLimit(350'000, {"repair", store.GetLocation()});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, HasSubstr("out of memory"));
}
#endif

}  // namespace
}  // namespace statefsck::test
