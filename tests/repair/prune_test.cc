#include <gmock/gmock.h>

#include "formats/yarn/delegation.h"
#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
namespace pb = yarn::pb;

// Prunes by `selectors` and returns the removed apps' names, which `list` must also select.
ArgumentList PruneAndListRemovedApps(const ArgumentList& selectors,
                                     const std::string& fixture = kFiles) {
  const TemporaryStore store(fixture);
  const auto list_finished_names = [&](const ArgumentList& options) {
    ArgumentList app_names;
    const Json list =
        store.Run("list", options + ArgumentList{"--kind", "app", "--format", "json"}).ParseJson();
    for (const Json& row : list["records"]) {
      if (!row["finished"].is_null()) app_names.push_back(row["name"]);
    }
    return app_names;
  };
  ArgumentList removed = list_finished_names({});
  const ArgumentList selected = list_finished_names(selectors);
  EXPECT_EQ(store.Run("prune", store.GetApplyOptions() + selectors).exit_code, 0);
  for (const std::string& name : list_finished_names({})) std::erase(removed, name);
  EXPECT_EQ(removed, selected);
  const Json after = store.RunCheck();
  EXPECT_THAT(ListFindings(after), IsEmpty());
  EXPECT_THAT(after["contents"], HasSubstr("(4 running)"));
  EXPECT_THAT(store.RunJsonReport("prune", selectors)["plan"]["steps"], IsEmpty());
  return removed;
}

TEST(PruneSelectorTest, IntersectsSelectorsAndAppliesKeepToMatches) {
  for (const std::string& fixture : {kFiles, kLevelDb, kSplitZooKeeper}) {
    EXPECT_THAT(PruneAndListRemovedApps({"--keep", "6"}, fixture),
                ElementsAre("daily-ingest", "résumé indexer"));
    EXPECT_THAT(
        PruneAndListRemovedApps({"--user", "bob", "--state", "killed", "--keep", "1"}, fixture),
        ElementsAre("用户画像 📊"));
  }
  EXPECT_THAT(PruneAndListRemovedApps({"--queue", "root.nosuchqueue"}),
              ElementsAre(HasSubstr("hive")));
  EXPECT_THAT(PruneAndListRemovedApps({"--state", "SUCCEEDED", "--user", "etl"}),
              ElementsAre("daily-ingest"));
  EXPECT_THAT(PruneAndListRemovedApps({"--state", "RUNNING,ACCEPTED"}), IsEmpty());
  EXPECT_THAT(PruneAndListRemovedApps({"--older-than", "30d", "--now", "2027-02-01T17:52:00Z"}),
              IsEmpty());
  EXPECT_EQ(
      PruneAndListRemovedApps({"--older-than", "30d", "--now", "2027-02-01T17:53:00Z"}).size(), 8);
}

TEST(PruneByAgeTest, UsesFinishTime) {
  const TemporaryStore store;
  store.Change<pb::App>(store.App("succeeded"),
                        [](auto& app) { app.set_finished(app.finished() + 86'400'000); });
  store.Run("prune", store.GetApplyOptions() + ArgumentList{"--older-than", "2027-01-03"});
  EXPECT_NE(store.FindListedApp("succeeded"), nullptr);
  EXPECT_EQ(store.FindListedApp("killed"), nullptr);
}

TEST(PruneWithoutSelectorTest, ChangesNothingAndReportsMissingSelector) {
  const TemporaryStore store;
  const DirectorySnapshot before = store.TakeSnapshot();
  EXPECT_THAT(store.Run("prune", store.GetApplyOptions()).out, HasSubstr("No selector was given"));
  WriteFile(store.GetTemporaryDirectory() / "ids", "");
  EXPECT_EQ(store
                .Run("prune", store.GetApplyOptions() +
                                  ArgumentList{"--ids-from", store.GetTemporaryDirectory() / "ids"})
                .exit_code,
            0);
  for (const char* option : {"--keep", "--older-than", "--trim-diagnostics", "--state", "--user"})
    EXPECT_EQ(store.Run("prune", store.GetApplyOptions() + ArgumentList{option, ""}).exit_code, 3)
        << option;
  EXPECT_EQ(
      store
          .Run("prune", store.GetApplyOptions() + ArgumentList{"--keep", "0", "--max-loss", "none"})
          .exit_code,
      4);
  EXPECT_EQ(store.TakeSnapshot(), before);
}

TEST(PruneAllTest, RemovesSplitParentsAndReportsFreedSpace) {
  const TemporaryStore store(kSplitZooKeeper);
  const auto sum_over_kinds = [&](const char* key) {
    int64_t sum = 0;
    const Json stats = store.Run("stats", {"--format", "json"}).ParseJson();
    for (const Json& kind : stats["kinds"]) sum += kind[key].get<int64_t>();
    return sum;
  };
  const int64_t records = sum_over_kinds("count");
  const int64_t bytes = sum_over_kinds("bytes");
  const Json frees = store.RunJsonReport(
      "prune", store.GetApplyOptions() + ArgumentList{"--keep", "0"})["plan"]["frees"];
  EXPECT_EQ(frees["apps"], 8);
  EXPECT_EQ(frees["records"], records - sum_over_kinds("count"));
  EXPECT_EQ(frees["bytes"], bytes - sum_over_kinds("bytes"));
  EXPECT_FALSE(store.Has(std::string(GetParentPath(store.App("succeeded")))));
  EXPECT_TRUE(store.Has(store.App("running")));
}

TEST(PruneAppTest, RemovesStaleCopiesButNotRecordsOfOtherApps) {
  const TemporaryStore store;
  store.Write(store.App("killed") + ".new", store.Read(store.App("killed")));
  store.Write(store.App("succeeded") + "-x", store.Read(store.App("running")));
  store.Write(store.App("failed"), "damage");
  store.Run("prune", store.GetApplyOptions() + ArgumentList{"--keep", "0"});
  EXPECT_FALSE(store.Has(std::string(GetParentPath(store.App("killed")))));
  EXPECT_TRUE(store.Has(store.App("succeeded") + "-x"));
  EXPECT_TRUE(store.Has(store.App("failed")));
}

TEST(PruneCorruptStorageTest, RefusesUntilStorageIsRepaired) {
  for (const Defect& defect : ListStorageDefects()) {
    if (defect.loss.empty()) continue;
    const TemporaryStore store(defect.fixture);
    defect.inject(store);
    const DirectorySnapshot damaged = store.TakeSnapshot();
    EXPECT_THAT(store.Run("prune", {"--keep", "0"}).out, HasSubstr("repair")) << defect.name;
    EXPECT_EQ(store.Run("prune", store.GetApplyOptions() + ArgumentList{"--keep", "0"}).exit_code,
              4)
        << defect.name;
    EXPECT_EQ(store.Run("prune", {"--keep", "0", "--output", store.GetTemporaryDirectory() / "new"})
                  .exit_code,
              4)
        << defect.name;
    EXPECT_EQ(store.Run("copy", {store.GetTemporaryDirectory() / "new"}).exit_code, 4)
        << defect.name;
    EXPECT_THAT(store.Run("list").err, HasSubstr("salvaged")) << defect.name;
    EXPECT_EQ(store.TakeSnapshot(), damaged) << defect.name;
  }
  const TemporaryStore store(kLevelDb);
  store.Run("prune", {"--keep", "0", "--plan-out", store.GetTemporaryDirectory() / "plan"});
  WriteFile(store.GetFilePath("000012.log"),
            FlipBit(ReadFile(store.GetFilePath("000012.log")), 2000));
  EXPECT_THAT(RunStatefsck({"apply", store.GetTemporaryDirectory() / "plan", "--yes"}).err,
              HasSubstr("are damaged"));
}

TEST(PruneSecretsTest, RemovesExpiredTokensAndUnusedKeys) {
  const TemporaryStore store;
  const ArgumentList future_options = {"--expired-tokens", "--now", "2200-01-01"};
  store.Change<pb::Token>(store.GetCanonicalPath(yarn::Kind::kToken, 1),
                          [](auto& token) { token.set_expires(INT64_MAX); });
  const int key = store.DecodeMessage<pb::Token>(store.GetCanonicalPath(yarn::Kind::kToken, 1))
                      .identifier()
                      .key_id();
  EXPECT_THAT(store.RunJsonReport("prune", {"--expired-tokens"})["plan"]["steps"], IsEmpty());
  EXPECT_EQ(store.Run("list", future_options + ArgumentList{"--format", "json"})
                .ParseJson()["records"]
                .size(),
            6);
  ASSERT_EQ(store.Run("prune", store.GetApplyOptions() + future_options).exit_code, 0);
  ArgumentList remaining_ids;
  const Json list = store.Run("list", {"--kind", "key,token", "--format", "json"}).ParseJson();
  for (const Json& row : list["records"]) remaining_ids.push_back(row["id"]);
  EXPECT_THAT(remaining_ids, ElementsAre("DelegationKey_" + std::to_string(key), "DelegationKey_4",
                                         "RMDelegationToken_1"));
  EXPECT_THAT(store.RunCheck()["contents"], HasSubstr("13 apps"));
}

TEST(PruneDiagnosticsTest, ShrinksTheRecordAndKeepsTheApp) {
  const TemporaryStore store(kZooKeeper);
  store.Change<pb::App>(store.App("failed"),
                        [](auto& app) { app.set_diagnostics(std::string(2'000'000, 'x')); });
  ASSERT_THAT(ListFindings(store.RunCheck()), ElementsAre("blocker znode-too-large"));
  const Json largest = store.Run("stats", {"--format", "json"}).ParseJson()["largest"][0];
  EXPECT_EQ(largest["id"], store.GetAppId("failed"));
  EXPECT_EQ(largest["field"], "diagnostics");
  EXPECT_EQ(largest["field_bytes"], 2'000'000);
  store.Run("prune",
            store.GetApplyOptions() + ArgumentList{"--trim-diagnostics", "4K", "--user", "bob"});
  EXPECT_EQ(store.DecodeMessage<pb::App>(store.App("failed")).diagnostics().size(), 4096);
  EXPECT_THAT(store.RunCheck()["contents"], HasSubstr("13 apps"));
  EXPECT_EQ(store.RunCheck()["verdict"], "healthy");
}

TEST(PruneByIdsTest, ParsesCommonIdListFormats) {
  const TemporaryStore store;
  const std::string first_id = store.GetAppId("killed");
  const std::string second_id = store.GetAppId("failed");
  const std::string unselected_id = store.GetAppId("succeeded");
  const auto list_from_text = [&](const std::string& text) {
    WriteFile(store.GetTemporaryDirectory() / "ids", text);
    return store.Run("list",
                     {"--ids-from", store.GetTemporaryDirectory() / "ids", "--format", "csv"});
  };
  const std::string expected = list_from_text(first_id + "\n" + second_id + "\n").out;
  ASSERT_EQ(std::ranges::count(expected, '\n'), 3);
  for (const std::string& text :
       {fmt::format("\xef\xbb\xbf{}\r\n\r\n  \"{}\" ", first_id, second_id),
        fmt::format("{}, {}", first_id, second_id), expected,
        store
            .Run("list", {"--state", "KILLED,FAILED", "--user", "bob", "--older-than",
                          "2027-01-02T17:52:26Z"})
            .out,
        fmt::format("name,a,b,retry of,App ID\nretry of "
                    "{0},,,{0},{1}\n\"x,\"\"\n{0}\",,,,{2}\nTotal,,,,2\n",
                    unselected_id, first_id, second_id),
        fmt::format("retry of {};{}\nx;{}\n", unselected_id, first_id, second_id),
        fmt::format("# keep {}\n{} # but not {}\n{}\n", unselected_id, first_id, unselected_id,
                    second_id),
        fmt::format(
            "Total number of applications:2\n  Application-Id\tName\n{}\tretry of {}\n{}\tx\n",
            first_id, unselected_id, second_id)}) {
    EXPECT_EQ(list_from_text(text).out, expected) << text;
  }
  EXPECT_THAT(list_from_text("job,retry\n" + first_id + "," + second_id).err,
              HasSubstr("several columns"));
  EXPECT_THAT(list_from_text("retry of " + first_id).err, HasSubstr("line 1"));
  EXPECT_THAT(list_from_text(first_id + "\naplication_1798912342728_0001\n").err,
              HasSubstr("line 2"));
  EXPECT_THAT(list_from_text("aplication_1798912342728_0001\n" + first_id).err,
              HasSubstr("line 1"));
}

}  // namespace
}  // namespace statefsck::test
