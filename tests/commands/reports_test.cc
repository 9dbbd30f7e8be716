// Machine-readable and HTML reports, each validated by a standard consumer of its format.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"
#include "tests/support/large_store.h"
#include "tests/support/spark_store.h"

namespace statefsck::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const std::string kInjectionPayload =
    "=cmd()<script>document.title='RUN'</script></template>\"'\n\x1b[2J\xff\xef\xbf\xbf";

// Adds an app name, user and path with special characters that appear in findings and steps.
void InjectSpecialCharacters(const TemporaryStore& store) {
  store.Change<yarn::pb::App>(store.App("killed"), [](auto& app) {
    app.mutable_submission()->set_name(kInjectionPayload);
    app.set_user(kInjectionPayload);
  });
  store.Write(store.Attempt("killed", 1), "damage");
  store.Write("<b>\"\n\x1b\xff", "stray");
}

// Returns the DOM of `html` after Chromium has run its script.
std::string RenderInChromium(const TemporaryStore& store, const std::string& html,
                             const std::string& fragment = "") {
  WriteFile(store.GetTemporaryDirectory() / "page.html", html);
  ArgumentList command = {"chromium",
                          "--headless",
                          "--disable-gpu",
                          "--disable-quic",
                          "--no-first-run",
                          "--disable-background-networking",
                          "--disable-component-update",
                          "--disable-sync",
                          "--host-resolver-rules=MAP * ~NOTFOUND",
                          "--user-data-dir=" + store.GetTemporaryDirectory() / "browser",
                          "--dump-dom"};
  if (geteuid() == 0) command.emplace_back("--no-sandbox");
  const Result result = RunProgram(
      command + ArgumentList{"file://" + store.GetTemporaryDirectory() / "page.html" + fragment});
  if (result.exit_code != 0) throw Error("chromium exited {}: {}", result.exit_code, result.err);
  return result.out;
}

TEST(JsonReportTest, MatchesSchemaForEveryCommand) {
  const TemporaryStore store(kZooKeeper);
  const SparkStore spark;
  InjectSpecialCharacters(store);
  const std::string& location = store.GetLocation();
  const std::vector<ArgumentList> commands = {
      {"check", location, spark.GetLocation(), store.GetTemporaryDirectory() / "absent", "--ignore",
       "stray"},
      {"list", location},
      {"list", spark.GetLocation()},
      {"list", location, "--raw"},
      {"list", location, "--deleted"},
      {"show", location, store.GetAppId("killed")},
      {"show", location, store.GetAppId("killed"), "--history"},
      {"stats", location},
      {"timeline", location},
      {"diff", GetProjectPath("fixtures/yarn/" + kZooKeeper), location},
      {"explain"},
      {"copy", location, store.GetTemporaryDirectory() / "copy"},
      {"repair", location, "--output", store.GetTemporaryDirectory() / "new"},
      {"repair", location, "--plan-out", store.GetTemporaryDirectory() / "plan"},
      {"apply", store.GetTemporaryDirectory() / "plan", "--yes"},
      ArgumentList{"prune", location, "--keep", "1"} + store.GetApplyOptions(),
      {"undo", store.GetTemporaryDirectory() / "journal", "--yes"}};
  const ArgumentList validator = {"/usr/bin/python3", "-m", "jsonschema",
                                  GetProjectPath("docs/report.schema.json")};
  ArgumentList instances;
  for (const ArgumentList& command : commands) {
    const std::string file =
        store.GetTemporaryDirectory() / fmt::format("{}-{}.json", command[0], instances.size());
    WriteFile(file, RunStatefsck(command + ArgumentList{"--format", "json"}).out);
    instances = instances + ArgumentList{"--instance", file};
  }
  const Result validation = RunProgram(validator + instances);
  EXPECT_EQ(validation.exit_code, 0) << validation.err;
  WriteFile(instances[1], ReplaceFirst(ReadFile(instances[1]), "\"blocked\"", "\"broken\""));
  EXPECT_NE(RunProgram(validator + instances).exit_code, 0);
}

TEST(ReportEscapingTest, EscapesSpecialCharactersInEveryFormat) {
  const TemporaryStore store;
  InjectSpecialCharacters(store);
  for (const ArgumentList& command :
       std::vector<ArgumentList>{{"list"},
                                 {"list", "--format", "csv"},
                                 {"timeline"},
                                 {"timeline", "--format", "csv"},
                                 {"stats"},
                                 {"show", store.GetAppId("killed")},
                                 {"diff", GetProjectPath("fixtures/yarn/" + kFiles)},
                                 {"prune", "--keep", "0"},
                                 {"check", "--format", "junit"},
                                 {"prune", "--keep", "0", "--format", "html"}}) {
    const std::string out =
        store.Run(command[0], ArgumentList(command.begin() + 1, command.end())).out;
    EXPECT_THAT(out, AllOf(HasSubstr("=cmd()"), Not(HasSubstr("\x1b")), Not(HasSubstr("\xff")),
                           Not(HasSubstr("'\n"))))
        << command[0];
  }
  EXPECT_THAT(store.Run("list", {"--format", "csv"}).out,
              AllOf(HasSubstr(R"(,"'=cmd()<)"), HasSubstr(R"(>""'\n)"), Not(HasSubstr(",=")),
                    Not(HasSubstr(",\"="))));
  WriteFile(store.GetTemporaryDirectory() / "junit.xml",
            store.Run("check", {"--format", "junit"}).out);
  EXPECT_THAT(RunProgram({"xmllint", "--xpath", "string(//failure)",
                          store.GetTemporaryDirectory() / "junit.xml"})
                  .out,
              HasSubstr("<script>document"));

  const std::string page = RenderInChromium(store, store.Run("repair", {"--format", "html"}).out);
  EXPECT_THAT(page, AllOf(HasSubstr("<td>\"=cmd()&lt;script&gt;"),
                          Not(HasSubstr("<script>document")), Not(HasSubstr("<b>\""))));
}

TEST(HtmlReportTest, FiltersFindingsAndLimitsDisplayedRows) {
  const TemporaryStore store(kLevelDb);
  std::filesystem::remove_all(store.GetLocation());
  WriteLargeStore({.backend = Backend::kLevelDb, .apps = 5000, .damaged_percent = 10},
                  store.GetLocation());
  const ArgumentList findings = ListFindings(store.RunCheck());
  const std::string html = store.Run("repair", {"--format", "html"}).out;
  EXPECT_THAT(html,
              AllOf(Not(HasSubstr("src=")), Not(HasSubstr("http:")), Not(HasSubstr("https:"))));
  const std::string page = RenderInChromium(store, html, "#findings=app-truncated");
  EXPECT_THAT(page,
              AllOf(HasSubstr(fmt::format("Showing 25 of {}.",
                                          std::ranges::count(findings, "blocker app-truncated"))),
                    Not(HasSubstr("<td>attempt-truncated")), HasSubstr("<circle class=\"damaged\""),
                    HasSubstr("<path class=\"restart\""), HasSubstr("Apps by user"),
                    HasSubstr("Cost, in steps")));
}

class BackupSeriesTest : public testing::Test {
 protected:
  BackupSeriesTest() {
    CopyDirectory(store_.GetLocation(), directory_ + "/2027-01-01");
    store_.DeleteEntry("EpochNode");
    RunProgram({"tar", "-czf", directory_ + "/2027-01-02.tar.gz", "-C", store_.GetLocation(), "."});
    WriteFile(directory_ + "/2027-01-03.tar.gz",
              ReadFile(directory_ + "/2027-01-02.tar.gz").substr(0, 999));
    std::filesystem::create_directory(directory_ + "/2027-01-04");
    WriteFile(directory_ + "/README", "notes");
  }

  Result CheckBackups(const ArgumentList& options = {}) const {
    return RunStatefsck(ArgumentList{"check", directory_} + options);
  }

  const TemporaryStore store_;
  const std::string directory_ = store_.GetTemporaryDirectory() / "nightly";
};

TEST_F(BackupSeriesTest, ChecksEveryBackupAndPrintsSummary) {
  EXPECT_EQ(CheckBackups().exit_code, 3);
  EXPECT_THAT(CheckBackups().out,
              testing::EndsWith("4 stores: 1 healthy, 1 degraded, 0 blocked, 2 unknown.\n"));
  EXPECT_EQ(CheckBackups({"--fail-on", "blocker"}).exit_code, 3);
}

TEST_F(BackupSeriesTest, ReportsBackupWithEmptyRoot) {
  std::filesystem::create_directory(directory_ + "/2027-01-04/FSRMStateRoot");
  EXPECT_THAT(
      ListFindings(CheckBackups({"--store", "Root", "--format", "json"}).ParseJson()["stores"][1]),
      testing::ElementsAre("loss backup-empty"));
  EXPECT_EQ(RunStatefsck({"check", directory_ + "/2027-01-04"}).exit_code, 0);
}

TEST_F(BackupSeriesTest, CountsBackupsInJunitAndPrometheus) {
  WriteFile(store_.GetTemporaryDirectory() / "junit.xml", CheckBackups({"--format", "junit"}).out);
  EXPECT_EQ(
      TrimWhitespace(
          RunProgram({"xmllint", "--xpath",
                      "concat(count(//testsuite), /*/@failures, /*/@errors, //failure/../@name)",
                      store_.GetTemporaryDirectory() / "junit.xml"})
              .out),
      "412epoch-missing");
  std::filesystem::rename(directory_ + "/2027-01-01", directory_ + "/a\"b\\c\n");
  const std::string metrics = CheckBackups({"--format", "prometheus"}).out;
  EXPECT_THAT(
      metrics,
      AllOf(HasSubstr(R"(/a\"b\\c\\n/FSRMStateRoot",system="yarn-rm",backend="filesystem"} 13)"),
            HasSubstr(R"(severity="loss",id="epoch-missing"} 1)"),
            HasSubstr(R"(03.tar.gz",system="",backend=""} 3)")));
}

TEST(FailOnOptionTest, ChangesExitCodeButNotVerdict) {
  const TemporaryStore store;
  store.Write("notes.txt", "");
  EXPECT_EQ(store.Run("check").exit_code, 0);
  EXPECT_EQ(store.Run("check", {"--fail-on", "notice"}).exit_code, 1);
  store.DeleteEntry("EpochNode");
  EXPECT_EQ(store.Run("check").exit_code, 1);
  EXPECT_EQ(store.Run("check", {"--fail-on", "blocker"}).exit_code, 0);
  EXPECT_EQ(store.Run("check", {"--ignore", "epoch-missing"}).exit_code, 0);
  const Json report = store.RunCheck({"--ignore", "epoch-missing"});
  EXPECT_EQ(report["verdict"], "degraded");
  EXPECT_THAT(ListFindings(report), testing::ElementsAre("notice stray"));
  EXPECT_THAT(store.Run("check", {"--ignore", "epoch-mising"}).err,
              HasSubstr("no finding has that id"));
}

}  // namespace
}  // namespace statefsck::test
