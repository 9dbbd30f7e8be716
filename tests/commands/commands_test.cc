#include <gmock/gmock.h>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(ListTest, MatchesFixtureManifest) {
  for (const std::string& fixture : {kFiles, kOldFiles, kLevelDb, kSplitZooKeeper}) {
    const TemporaryStore store(fixture);
    const Json rows =
        store.Run("list", {"--kind", "app", "--format", "json"}).ParseJson()["records"];
    ASSERT_EQ(rows.size(), store.GetManifest()["apps"].size());
    for (size_t i = 0; i < rows.size(); ++i) {
      for (const char* key : {"id", "user", "name", "queue", "state"}) {
        EXPECT_EQ(rows[i][key], store.GetManifest()["apps"][i][key]) << fixture;
      }
    }
  }
}

TEST(ShowTest, PrintsEveryListedRecord) {
  for (const std::string& fixture : {kFiles, kSplitZooKeeper}) {
    const TemporaryStore store(fixture);
    const Json rows = store.Run("list", {"--format", "json"}).ParseJson()["records"];
    for (const Json& row : rows) {
      const Result result = store.Run("show", {row["id"], "--format", "json"});
      EXPECT_THAT(result.out, Not(HasSubstr("FAKE-PASSWORD")));
      ASSERT_EQ(result.exit_code, 0) << row;
      EXPECT_EQ(result.ParseJson()["records"][0]["path"], row["path"]);
      EXPECT_THAT(result.ParseJson()["records"][0]["fields"], Not(testing::IsEmpty()));
    }
  }
}

TEST(ShowTest, PrintsSecretsOnRequestAndSalvagesTruncatedRecord) {
  const TemporaryStore store;
  EXPECT_THAT(store.Run("show", {store.GetAppId("running"), "--show-secrets"}).out,
              HasSubstr("FAKE-PASSWORD"));
  store.ReplaceEntry(store.App("running"), store.Read(store.App("running")).substr(0, 300));
  EXPECT_THAT(store.Run("show", {store.App("running")}).out,
              testing::AllOf(HasSubstr("Truncated after 300"), HasSubstr("name: clickstream")));
}

TEST(ReportTest, HidesSecretsWhenCorruptLengthExtendsName) {
  const TemporaryStore store;
  store.Change<yarn::pb::App>(store.App("running"), [](auto& app) {
    yarn::pb::Submission& submission = *app.mutable_submission();
    submission.set_name(submission.SerializeAsString().substr(20));
    submission.clear_launch();
  });
  for (const ArgumentList& arguments :
       {ArgumentList{"check"}, ArgumentList{"list"}, ArgumentList{"repair"},
        ArgumentList{"show", store.GetAppId("running")}}) {
    EXPECT_THAT(store.Run(arguments[0], ArgumentList(arguments.begin() + 1, arguments.end())).out,
                Not(HasSubstr("FAKE-PASSWORD")))
        << arguments[0];
  }
}

TEST(ReportTest, EscapesControlCharactersInAppName) {
  const TemporaryStore store;
  store.Change<yarn::pb::App>(store.App("killed"), [](auto& app) {
    app.mutable_submission()->set_name("a\x1b[2J\n\"\xff");
    app.clear_user();
  });
  for (const char* command : {"check", "list", "repair"}) {
    EXPECT_THAT(store.Run(command).out, HasSubstr(R"(a\x1b[2J\n"\xff)")) << command;
    EXPECT_TRUE(Json::accept(store.Run(command, {"--format", "json"}).out)) << command;
  }
}

TEST(CheckTest, ContinuesAfterFailedLocationAndExitsWithWorstVerdict) {
  const TemporaryStore healthy;
  const TemporaryStore blocked;
  blocked.Write("EpochNode", "x");
  EXPECT_EQ(
      RunStatefsck({"check", blocked.GetTemporaryDirectory() / "absent", healthy.GetLocation()})
          .exit_code,
      3);
  EXPECT_EQ(
      RunStatefsck({"check", blocked.GetTemporaryDirectory() / "absent", blocked.GetLocation()})
          .exit_code,
      2);
}

TEST(CheckTest, SuggestsRunnableCommand) {
  const TemporaryStore store;
  store.Write("EpochNode", "x");
  std::string line = store.Run("check").out;
  for (const int exit_code : {2, 0}) {
    line = std::string(TrimWhitespace(line.substr(line.rfind("statefsck ") + 10)));
    const Result result = RunProgram({"sh", "-c", "\"$0\" " + line + " --yes", STATEFSCK_PROGRAM},
                                     {"XDG_STATE_HOME=" + store.GetTemporaryDirectory().GetPath(),
                                      "HADOOP_CONF_DIR=", "YARN_CONF_DIR="});
    EXPECT_EQ(result.exit_code, exit_code) << line << result.err;
    line = result.out.substr(0, result.out.find(" --yes"));
  }
}

TEST(BadInputTest, PrintsOneLineErrorWithCause) {
  const TemporaryStore store;
  const TemporaryDirectory empty;
  const std::vector<std::pair<ArgumentList, std::string>> cases = {
      {{}, "no command"},
      {{"check"}, "name a STORE"},
      {{"check", empty / "absent"}, "No such file"},
      {{"check", empty.GetPath()}, "no state store"},
      {{"check", store.GetLocation() + "/manifest.json"}, "is not an archive"},
      {{"check", store.GetLocation(), "--hadoop", "9"}, "--hadoop 9"},
      {{"check", store.GetLocation(), "--now", "noon"}, "--now noon"},
      {{"check", store.GetLocation(), "--format", "yaml"}, "yaml"},
      {{"check", "zk://rm:FAKE-PASSWORD@127.0.0.1:1"}, "--zk-auth-file"},
      {{"repair", store.GetLocation(), "--kill", "application_1_0001"}, "not in the store"},
      {{"repair", store.GetLocation(), "--app-queue", store.GetAppId("running")}, "APP_ID=NAME"},
      {{"show", store.GetLocation(), "../manifest.json"}, "no record"},
      {{"apply", empty / "absent"}, "No such file"},
      {{"undo", empty.GetPath()}, "no journal"},
      {{"explain", "nothing"}, "no finding"}};
  for (const auto& [arguments, cause] : cases) {
    const Result result = RunStatefsck(arguments);
    EXPECT_EQ(result.exit_code, 3) << cause;
    EXPECT_THAT(result.err, testing::AllOf(HasSubstr(cause), Not(HasSubstr("FAKE-PASSWORD"))));
    EXPECT_EQ(std::ranges::count(result.err, '\n'), 1) << result.err;
  }
}

}  // namespace
}  // namespace statefsck::test
