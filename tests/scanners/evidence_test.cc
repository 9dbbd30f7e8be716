#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// A local copy without EpochNode, and the `hdfs dfs -ls -R` output of the original store.
class EvidenceTest : public testing::Test {
 protected:
  EvidenceTest() {
    copy_.DropSidecars();
    for (const auto& entry : std::filesystem::recursive_directory_iterator(copy_.GetFilePath(""))) {
      listing_ += fmt::format(
          "{} yarn hadoop {:>10} 2027-01-02 16:33 hdfs://nn:8020/rm/FSRMStateRoot/{}\r\n",
          entry.is_directory() ? "drwxr-xr-x   -" : "-rw-r--r--   3",
          entry.is_directory() ? 0 : entry.file_size(),
          entry.path().lexically_relative(copy_.GetFilePath("")).string());
    }
    copy_.Remove("EpochNode");
  }

  ArgumentList WriteEvidenceFiles(const ArgumentList& texts) {
    ArgumentList options;
    for (const std::string& text : texts) {
      options = options + ArgumentList{"--evidence", copy_.GetTemporaryDirectory() /
                                                         std::to_string(++file_count_)};
      WriteFile(options.back(), text);
    }
    return options;
  }

  TemporaryStore copy_;
  int file_count_ = 0;
  std::string listing_ =
      "[ops@edge ~]$ hdfs dfs -ls -R hdfs://nn:8020/rm\r\nWARNING: no native library\r\n\r\n";
  std::string fsck_ =
      "...\n/rm/FSRMStateRoot/EpochNode: MISSING 1 blocks of total size 2 B....Status: CORRUPT\n  "
      "MISSING BLOCKS:\t1\n";
};

TEST_F(EvidenceTest, ReportsBlockLostOnlyWithoutDeadDataNodes) {
  const auto list_findings = [&](const ArgumentList& options) {
    return ListFindings(copy_.RunCheck(options));
  };
  EXPECT_THAT(list_findings({}), ElementsAre("loss epoch-missing"));
  EXPECT_THAT(list_findings(WriteEvidenceFiles({listing_, fsck_})),
              ElementsAre("unknown entry-unreachable"));
  EXPECT_THAT(list_findings(WriteEvidenceFiles({listing_, "Live datanodes (2):\n"})),
              ElementsAre("unknown entry-unreachable"));
  EXPECT_THAT(
      list_findings(WriteEvidenceFiles({fsck_, "Live datanodes (1):\nDead datanodes (1):\n"})),
      ElementsAre("unknown entry-unreachable"));
  EXPECT_THAT(list_findings(WriteEvidenceFiles({fsck_, "Live datanodes (2):\n"})),
              ElementsAre("blocker block-lost"));
  EXPECT_THAT(list_findings(WriteEvidenceFiles({listing_ + fsck_}) + ArgumentList{"--assume-lost"}),
              ElementsAre("blocker block-lost"));
  std::erase(listing_, '\n');
  EXPECT_THAT(list_findings(WriteEvidenceFiles({listing_}) + ArgumentList{"--assume-lost"}),
              ElementsAre("blocker block-lost"));
  EXPECT_THAT(list_findings(WriteEvidenceFiles({"blk_1073\t/rm/FSRMStateRoot/EpochNode\n"}) +
                            ArgumentList{"--assume-lost"}),
              ElementsAre("blocker block-lost"));
}

TEST_F(EvidenceTest, DoesNotReportFileMissingFromInterruptedCopyAsLost) {
  copy_.Write("EpochNode._COPYING_", "");
  copy_.Remove(copy_.App("running"));
  EXPECT_THAT(ListFindings(copy_.RunCheck()), testing::Contains("unknown copy-interrupted"));
  EXPECT_THAT(ListFindings(copy_.RunCheck(WriteEvidenceFiles({listing_, fsck_}) +
                                          ArgumentList{"--assume-lost"})),
              ElementsAre("blocker block-lost", "unknown entry-unreachable"));
}

TEST_F(EvidenceTest, RefusesToApplyRepairToCopy) {
  const Result result = copy_.Run("repair", WriteEvidenceFiles({fsck_}) + copy_.GetApplyOptions() +
                                                ArgumentList{"--assume-lost"});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_THAT(result.err, HasSubstr("--script"));
}

TEST_F(EvidenceTest, RejectsUnknownFormat) {
  EXPECT_THAT(copy_.Run("check", WriteEvidenceFiles({"hello"})).err, HasSubstr("is neither"));
}

TEST_F(EvidenceTest, ExtractsCauseQueueAndEpochFromLogWithoutPrintingIt) {
  copy_.Write(copy_.App("running"), "");
  const std::string log_prefix =
      "2027-01-02 16:29:43,480 INFO org.apache.hadoop.yarn.server.resourcemanager.";
  const ArgumentList log = WriteEvidenceFiles({fmt::format(
      "{0}scheduler.capacity.CapacityScheduler: Accepted application {1} from user: etl, in queue: "
      "nightly\r\n"
      "{0}rmapp.RMAppImpl: {1} said Scheduler: Accepted application {1} from user: etl, in queue: "
      "forged\r\n"
      "{0}rmcontainer.RMContainerImpl: container_e7000_1_0001_01_000001 Container Transitioned\r\n"
      "{0}FSInputChecker: Found checksum error: b[0, 8]=FAKE-PASSWORD\r\n"
      "{0}ResourceManager: Failed to load/recover state\r\njava.lang.NullPointerException: "
      "FAKE-PASSWORD\r\n"
      "\tat x.FileSystemRMStateStore.loadRMAppState(FileSystemRMStateStore.java:284)\r\n",
      log_prefix, copy_.GetAppId("running"))});
  EXPECT_THAT(copy_.Run("repair", log).out,
              testing::AllOf(HasSubstr("Is empty. This caused the NullPointerException"),
                             testing::Not(HasSubstr("FAKE-PASSWORD"))));
  copy_.ApplyRepair(log);
  EXPECT_EQ(copy_.FindListedApp("running")["queue"], "nightly");
  EXPECT_GT(copy_.DecodeMessage<yarn::pb::Epoch>("EpochNode").next(), 7000);
  EXPECT_THAT(ListFindings(copy_.RunCheck(log)),
              testing::Contains("notice log-failure-unexplained"));
}

}  // namespace
}  // namespace statefsck::test
