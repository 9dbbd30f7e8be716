#include <gmock/gmock.h>

#include <filesystem>

#include "formats/spark/record.h"
#include "tests/support/spark_store.h"

namespace statefsck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using namespace std::string_literals;

const ArgumentList kSparkFixtures = {
    "spark-3.5-filesystem", "spark-3.5-zookeeper", "spark-4.3-filesystem", "spark-4.3-zookeeper",
    "spark-4.3-lz4",        "spark-4.3-lzf",       "spark-4.3-snappy",     "spark-4.3-zstd"};

TEST(SparkTest, ListMatchesManifestAndHidesSecrets) {
  for (const std::string& fixture : kSparkFixtures) {
    const SparkStore store(fixture);
    EXPECT_THAT(ListFindings(store.RunCheck()), IsEmpty()) << fixture;
    const Json rows = store.Run("list", {"--format", "json"}).ParseJson()["records"];
    const Json& written = store.GetManifest()["records"];
    ASSERT_EQ(rows.size(), written.size());
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const auto& [name, value] : written[i].items()) {
        const Json listed = rows[i].value(name, Json());
        EXPECT_EQ(listed == Json("") ? Json() : listed, value) << fixture << " " << name;
      }
      EXPECT_THAT(store.Run("show", {rows[i]["id"]}).out, Not(HasSubstr("FAKE-PASSWORD")));
    }
    EXPECT_THAT(store.Run("show", {store.Record("driver"), "--show-secrets"}).out,
                HasSubstr("FAKE-PASSWORD"));
  }
}

void ExpectNoBitFlipExposesSecret(const std::string& bytes) {
  for (size_t bit = 0; bit < bytes.size() * 8; ++bit) {
    const spark::Record record =
        spark::ParseRecord(FlipBit(bytes, bit / 8, static_cast<int>(bit % 8)));
    std::string displayed_text = record.id + record.name + record.user + record.web_url +
                                 record.endpoint + record.main_class + record.jar_url +
                                 record.command.main_class;
    for (const auto& [name, value] : record.command.environment) displayed_text += name;
    ASSERT_THAT(displayed_text, Not(HasSubstr("FAKE-PASSWORD"))) << bit;
  }
}

TEST(SparkTest, BitFlipExposesNoSecret) {
  for (const char* fixture : {"spark-3.5-filesystem", "spark-4.3-filesystem"}) {
    const SparkStore store(fixture);
    for (const char* kind : {"app", "driver"})
      ExpectNoBitFlipExposesSecret(store.Read(store.Record(kind)));
  }
}

TEST(SparkTest, EveryTruncationIsDecodeError) {
  for (const char* fixture : {"spark-3.5-filesystem", "spark-4.3-lzf", "spark-4.3-snappy"}) {
    const SparkStore store(fixture);
    const std::string bytes = store.Read(store.Record("worker"));
    for (size_t size = 0; size < bytes.size(); ++size) {
      ASSERT_NE(spark::ParseRecord(bytes.substr(0, size)).decode_error, spark::DecodeError::kNone)
          << size;
    }
  }
}

TEST(JavaStreamTest, LimitsDepthAndResolvesCycle) {
  const std::string array = "\xac\xed\x00\x05\x75\x72\x00\x03[L;"s + std::string(8, '\0') +
                            "\x02\x00\x00\x78\x70\x00\x00\x00\x01"s;
  const java::Stream cycle = java::ReadStream(array + "\x71\x00\x7e\x00\x01"s);
  ASSERT_EQ(cycle.end, java::Stream::StreamStatus::kComplete);
  EXPECT_EQ(cycle.root->items.at(0), cycle.root);
  std::string nested = array;
  for (int i = 0; i < 1000; ++i) nested += "\x75\x71\x00\x7e\x00\x00\x00\x00\x00\x01"s;
  EXPECT_EQ(java::ReadStream(nested).end, java::Stream::StreamStatus::kLimitExceeded);
  EXPECT_EQ(java::ReadStream(array.substr(0, array.size() - 4) + "\x40\x00\x00\x01"s).end,
            java::Stream::StreamStatus::kOversizedArray);
}

TEST(SparkTest, ReportsFindingForEachCorruptionKind) {
  const std::map<std::string, std::string> findings = {
      {"Halved", "blocker spark-record-corrupt"},
      {"Null", "blocker spark-wrong-class"},
      {"FieldMisspelt", "blocker spark-field-null"},
      {"Copied", "loss spark-record-misnamed"}};
  for (const SparkCorruptionKind& corruption : ListSparkCorruptionKinds()) {
    if (!findings.contains(corruption.name)) continue;
    const SparkStore store;
    corruption.inject(store, store.Record("driver"));
    EXPECT_THAT(ListFindings(store.RunCheck()), ElementsAre(findings.at(corruption.name)));
  }
  const SparkStore store("spark-3.5-zookeeper");
  store.Write("leader_election/.keep", "");
  store.Write(store.Record("app") + "/child", "");
  EXPECT_THAT(ListFindings(store.RunCheck()),
              ElementsAre("blocker spark-election-stray", "blocker spark-node-has-children"));
}

TEST(SparkTest, DistinguishesReleaseMismatchFromUnknownRelease) {
  const SparkStore store;
  EXPECT_THAT(ListFindings(store.RunCheck({"--spark", "3.5.1"})), IsEmpty());
  EXPECT_THAT(ListFindings(store.RunCheck({"--spark", "4.1"})),
              testing::Each("blocker spark-release-mismatch"));
  EXPECT_EQ(store.RunCheck({"--spark", "3.1"})["findings"].size(), 3);
  EXPECT_EQ(store.RunCheck({"--spark", "9.0"})["verdict"], "unknown");
  std::string bytes = store.Read(store.Record("worker"));
  store.Write(store.Record("worker"), bytes.replace(bytes.find("Info") + 4, 8, "newclass"));
  EXPECT_THAT(ListFindings(store.RunCheck()), ElementsAre("unknown spark-release-unknown"));
  EXPECT_THAT(store.Plan()["steps"], IsEmpty());
}

TEST(SparkTest, ReadsStoreAndCodecFromConfiguration) {
  const SparkStore store("spark-4.3-lz4");
  const std::string conf = store.GetTemporaryDirectory() / "conf";
  WriteFile(conf + "/spark-defaults.conf",
            "\xef\xbb\xbfspark.deploy.recoveryMode = FILESYSTEM \r\n"
            "spark.deploy.recoveryCompressionCodec\tzstd\r\n");
  const std::string script =
      "export SPARK_DAEMON_JAVA_OPTS=\"-Dspark.deploy.recoveryDirectory=" + store.GetFilePath("") +
      " \\\n";
  WriteFile(conf + "/spark-env.sh", script + "\" # -Dspark.deploy.recoveryCompressionCodec=lz4\n");
  const Json report =
      RunStatefsck({"repair", "--conf", conf, "--format", "json"}).ParseJson()["stores"][0];
  EXPECT_THAT(ListFindings(report),
              testing::AllOf(testing::SizeIs(4), testing::Each("loss spark-codec-mismatch")));
  EXPECT_THAT(report["plan"]["steps"], IsEmpty());
  WriteFile(conf + "/spark-env.sh", script + "-Dspark.deploy.recoveryCompressionCodec=lz4\"\n");
  EXPECT_EQ(RunStatefsck({"check", "--conf", conf}).exit_code, 0);
}

TEST(SparkTest, RepairReportsSalvagedDriverFieldsAndPrefersBackup) {
  const SparkStore store;
  const SparkStore backup("spark-3.5-filesystem");
  const std::string bytes = store.Read(store.Record("driver"));
  store.Write(store.Record("driver"), bytes.substr(0, bytes.rfind("DriverWrapper")));
  const Result refused = store.Run("repair", store.GetApplyOptions());
  EXPECT_EQ(refused.exit_code, 4);
  EXPECT_THAT(refused.out,
              HasSubstr("Still readable: \"click-stream\", class com.example.ClickStream"));
  EXPECT_EQ(
      store.Run("repair", {"--max-loss", "live", "--output", store.GetTemporaryDirectory() / "out"})
          .exit_code,
      0);
  EXPECT_TRUE(std::filesystem::exists(store.GetTemporaryDirectory() /
                                      ("out/recovery/" + store.Record("app"))));
  store.ApplyRepair({"--max-loss", "none", "--from-backup", backup.GetLocation()});
  EXPECT_EQ(store.Read(store.Record("driver")), bytes);
}

TEST(SparkTest, DoesNotRestoreCopyOfDeletedDriver) {
  const SparkStore store;
  std::filesystem::rename(store.GetFilePath(store.Record("driver")),
                          store.GetFilePath(store.Record("driver") + ".bak"));
  EXPECT_EQ(store.Plan()["loss"], "live");
  store.ApplyRepair({"--max-loss", "live"});
  EXPECT_FALSE(store.Has(store.Record("driver")));
}

}  // namespace
}  // namespace statefsck::test
