#include <gmock/gmock.h>

#include "repair/targets/leveldb_target.h"
#include "scanners/sources/memory.h"
#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

TEST(LevelDbTest, ReportsNodeManagerDatabaseAsUnsupported) {
  MemorySource keys(Backend::kLevelDb);
  keys.Add({.path = "nm-schema-version", .type = NODE_FILE, .data = "\x08\x01"});
  keys.Finalize();
  const TemporaryDirectory directory;
  for (const auto& [name, bytes] : EncodeDatabase(keys, 1))
    WriteFile(directory / ("db/" + name), *bytes);
  const Result result = RunStatefsck({"check", directory.GetPath()});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, testing::ContainsRegex("not supported: .* is a NodeManager's"));
  CopyDirectory(GetProjectPath("fixtures/yarn/" + kLevelDb), directory / "rm");
  EXPECT_EQ(RunStatefsck({"check", directory.GetPath()}).exit_code, 0);
}

TEST(LevelDbTest, SalvagesIntactBlocksOfTableWithoutIndex) {
  const TemporaryStore store(kLevelDb);
  const auto count_records = [&] {
    return store.Run("list", {"--raw", "--format", "json"}).ParseJson()["records"].size();
  };
  const size_t total_count = count_records();
  const std::string table = ReadFile(store.GetFilePath("000005.sst"));
  WriteFile(store.GetFilePath("000005.sst"), "");
  const size_t without_table = count_records();
  WriteFile(store.GetFilePath("000005.sst"), table.substr(0, table.size() * 3 / 4));
  EXPECT_THAT(count_records(),
              testing::AllOf(testing::Gt(without_table), testing::Lt(total_count)));
}

TEST(LevelDbTest, WritesNoTableWithLdbExtension) {
  const TemporaryStore store(kLevelDb);
  store.Write("EpochNode", "\x0f");
  const DirectorySnapshot before = store.TakeSnapshot();
  store.ApplyRepair();
  EXPECT_TRUE(std::ranges::any_of(store.TakeSnapshot(), [&](const auto& file) {
    return file.first.ends_with(".sst") && !before.contains(file.first);
  }));
  EXPECT_THAT(store.TakeSnapshot(),
              testing::Not(testing::Contains(testing::Key(testing::EndsWith(".ldb")))));
}

}  // namespace
}  // namespace statefsck::test
