#include <gmock/gmock.h>

#include "scanners/io/decompression_buffer.h"
#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

// Archives the directory "store" with zip or tar, and returns the archive's path.
std::string CreateArchive(const TemporaryStore& store, const std::string& name) {
  const std::string tool = name.ends_with(".zip")
                               ? "zip -qr $0 store"
                               : "find ./store | sort -r | tar -caf $0 --no-recursion -T -";
  const Result result = RunProgram(
      {"sh", "-c", "cd \"$1\" && " + tool, name, store.GetTemporaryDirectory().GetPath()});
  if (result.exit_code != 0) throw Error("{}", result.err);
  return store.GetTemporaryDirectory() / name;
}

const ArgumentList kArchiveNames = {"a.tar", "a.tar.gz", "a.tar.xz", "a.tar.zst", "a.zip"};

TEST(ArchiveTest, ReportsSameFindingsAsDirectory) {
  for (const std::string& fixture : {kFiles, kLevelDb, kZooKeeper}) {
    const TemporaryStore store(fixture);
    store.Write(store.App("killed"), "damage");
    const Json expected = store.RunCheck()["findings"];
    ASSERT_FALSE(expected.empty());
    WriteFile(store.GetLocation() + "/__MACOSX/FSRMStateRoot/._EpochNode", "extra");
    WriteFile(store.GetFilePath("._EpochNode"), "extra");
    for (const std::string& name : kArchiveNames) {
      const Json stores = RunStatefsck({"check", CreateArchive(store, name), "--format", "json"})
                              .ParseJson()["stores"];
      ASSERT_EQ(stores.size(), 1);
      EXPECT_EQ(stores[0]["findings"], expected) << fixture << name;
    }
  }
}

TEST(ArchiveTest, RejectsTruncatedArchive) {
  const TemporaryStore store;
  for (const std::string& name : kArchiveNames) {
    const std::string path = CreateArchive(store, name);
    std::string bytes = ReadFile(path);
    ASSERT_EQ(RunStatefsck({"check", path}).exit_code, 0);
    // An uncompressed tar is padded after its end-of-archive marker. Member boundaries are at
    // multiples of 512.
    const size_t end =
        name == "a.tar" ? (bytes.find_last_not_of('\0') / 512 + 3) * 512 : bytes.size();
    for (const size_t size :
         {end - 1, end - 512, end - 1024, end - 1536, end / 1024 * 512, size_t{600}}) {
      WriteFile(path, bytes.substr(0, size));
      const Result result = RunStatefsck({"check", path});
      EXPECT_EQ(result.exit_code, 3) << name << " " << size;
      EXPECT_THAT(result.err, testing::HasSubstr("truncated")) << name << " " << size;
    }
  }
}

TEST(ArchiveTest, RejectsPathTraversal) {
  const TemporaryStore store;
  RunProgram({"tar", "-cPf", store.GetTemporaryDirectory() / "a.tar", "-C", store.GetLocation(),
              "../store"});
  EXPECT_THAT(RunStatefsck({"check", store.GetTemporaryDirectory() / "a.tar"}).err,
              testing::HasSubstr("leads out"));
}

TEST(ArchiveTest, RepairsOnlyIntoNewStore) {
  for (const std::string& fixture : {kFiles, kLevelDb, kZooKeeper}) {
    const TemporaryStore store(fixture);
    store.Write("EpochNode", "\x0f");
    const std::string path = CreateArchive(store, "a.tar.gz");
    EXPECT_EQ(RunStatefsck({"repair", path, "--apply", "--yes"}).exit_code, 4);
    EXPECT_EQ(
        RunStatefsck({"repair", path, "--output", store.GetTemporaryDirectory() / "new"}).exit_code,
        0);
    EXPECT_THAT(RunStatefsck({"check", store.GetTemporaryDirectory() / "new"}).out,
                testing::HasSubstr("13 apps (4 running)"));
  }
}

TEST(DecompressionBufferTest, FinishedItemsSurviveGrowth) {
  DecompressionBuffer buffer("test", size_t{1} << 20);
  std::vector<std::pair<std::string_view, std::string>> items;
  for (const int chunk_count : {100, 0, 1, 70, 300, 2}) {
    std::string expected;
    for (int i = 0; i < chunk_count; ++i) {
      const std::string chunk(50'001, static_cast<char>(i % 3 == 1 ? 0 : chunk_count + i));
      buffer.AppendBytes(chunk);
      expected += chunk;
    }
    items.emplace_back(buffer.FinishItem(), std::move(expected));
  }
  for (const auto& [item, expected] : items) EXPECT_TRUE(item == expected) << expected.size();
}

}  // namespace
}  // namespace statefsck::test
