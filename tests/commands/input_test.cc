// No input is dropped silently.
#include <gmock/gmock.h>

#include <filesystem>

#include "tests/support/defects.h"
#include "tests/support/unprivileged_runner.h"

namespace statefsck::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string EncodeAsciiAsUtf16(std::string_view text) {
  std::string bytes;
  for (const char character : text) (bytes += character) += '\0';
  return bytes;
}

TEST(InputTest, ZipWithUtf8NamesIsReadInEveryLocale) {
  const TemporaryStore store;
  const std::string zip = store.GetTemporaryDirectory() / "backup.zip";
  fs::rename(store.GetLocation(), store.GetTemporaryDirectory() / "Sicherung-für-März");
  ASSERT_EQ(RunProgram({"/usr/bin/python3", "-m", "zipfile", "-c", zip,
                        store.GetTemporaryDirectory() / "Sicherung-für-März"},
                       {"LC_ALL=C.UTF-8"})
                .exit_code,
            0);
  for (const char* locale : {"LC_ALL=C", "LC_ALL=C.UTF-8"}) {
    const Result result = RunStatefsck({"check", zip}, {locale});
    EXPECT_EQ(result.exit_code, 0) << result.err;
    EXPECT_THAT(result.out, HasSubstr("für-März/FSRMStateRoot: 13 apps"));
  }
}

TEST(InputTest, RejectsEntireMalformedIdList) {
  const TemporaryStore store;
  const std::string first = store.GetAppId("killed") + "\n";
  const std::string second = store.GetAppId("failed") + "\n";
  const std::string id = store.GetAppId("succeeded");
  const std::string byte_order_mark = "\xff\xfe";
  const std::string unpaired_surrogate("\0\xd8", 2);
  const std::vector<std::pair<std::string, std::string>> cases = {
      {byte_order_mark + EncodeAsciiAsUtf16(first) + unpaired_surrogate +
           EncodeAsciiAsUtf16(second),
       "not valid UTF-16 at byte 64"},
      {byte_order_mark + EncodeAsciiAsUtf16(first) + "a", "not valid UTF-16 at byte 64"},
      {EncodeAsciiAsUtf16(first + second), "line 1: found a NUL byte"},
      {first + fmt::format("{0} {0} {0}.", id), "line 2: expected"},
      {fmt::format("{0} {0} \\", id), "line 1: expected"},
      {fmt::format("{0} {0},{1}", id, second), "line 1: expected"},
      {fmt::format("{0}  {0},{1}", id, second), "line 1: expected"},
      {fmt::format("{0}, {0}x", id), "line 1: expected"},
      {store.GetAppId("killed") + ",\"nightly\n" + second, "line 1: a quote is never closed"}};
  for (const auto& [content, expected_message] : cases) {
    WriteFile(store.GetTemporaryDirectory() / "ids", content);
    const Result result = store.Run("list", {"--ids-from", store.GetTemporaryDirectory() / "ids"});
    EXPECT_EQ(result.exit_code, 3);
    EXPECT_THAT(result.err, HasSubstr(expected_message));
  }
}

TEST(InputTest, ListOptionsIgnoreWhitespaceAndRejectEmptyValues) {
  const TemporaryStore store;
  for (const auto& [option, first, second] : {std::tuple("--user", "etl", "bob"),
                                              {"--queue", "other", "default"},
                                              {"--state", "failed", "killed"},
                                              {"--kind", "key", "token"}}) {
    const std::string expected = store.Run("list", {option, first, option, second}).out;
    EXPECT_NE(expected, store.Run("list", {option, first}).out) << option;
    EXPECT_EQ(store.Run("list", {option, fmt::format(" {} , {},", first, second)}).out, expected);
  }
  for (const char* empty : {"", " ", ","})
    EXPECT_EQ(store.Run("prune", {"--keep", "0", "--user", empty}).exit_code, 3) << empty;
}

TEST(InputTest, EveryOptionRejectsAnEmptyValue) {
  const TemporaryStore store;
  for (const char* option :
       {"--conf", "--store", "--journal", "--output", "--plan-out", "--script", "--zk-auth-file",
        "--hadoop", "--now", "--jute-maxbuffer", "--evidence"}) {
    const Result result = store.Run("prune", {"--keep", "0", option, ""});
    EXPECT_EQ(result.exit_code, 3) << option;
    EXPECT_THAT(result.err, HasSubstr(fmt::format("{}: the value is empty", option)));
  }
}

TEST(InputTest, StoreOptionSelectsSameStoreInEveryCommand) {
  const TemporaryStore store;
  const std::string parent = store.GetTemporaryDirectory() / "all";
  for (const char* name : {"rm", "rm-old", "rm/FSRMStateRoot-old"})
    CopyDirectory(store.GetLocation(), JoinPath(parent, name));
  for (const auto& [filter, expected] :
       {std::pair(parent + "/rm/FSRMStateRoot", "/rm/FSRMStateRoot"),
        {parent + "/rm/FSRMStateRoot/", "/rm/FSRMStateRoot"},
        {"rm/FSRMStateRoot", "/rm/FSRMStateRoot"},
        {"m-ol", "/rm-old/FSRMStateRoot"}}) {
    for (const char* command : {"check", "repair"}) {
      const Json stores = RunStatefsck({command, parent, "--store", filter, "--format", "json"})
                              .ParseJson()["stores"];
      ASSERT_EQ(stores.size(), 1) << command << " " << filter;
      EXPECT_EQ(stores[0]["location"], parent + expected);
    }
  }
}

TEST(InputTest, UnreadableDirectoryIsNotTreatedAsEmpty) {
  const TemporaryStore store;
  const TemporaryStore backup;
  const UnprivilegedRunner user;
  fs::create_directory(store.GetLocation() + "/private");
  fs::permissions(store.GetLocation() + "/private", fs::perms::none);
  const Result searched = user.RunStatefsck({"check", store.GetLocation()});
  EXPECT_EQ(searched.exit_code, 3);
  EXPECT_THAT(searched.err, HasSubstr("private for a store: Permission denied"));
  EXPECT_THAT(searched.out, HasSubstr("13 apps"));
  fs::remove(store.GetLocation() + "/private");

  store.Write(store.App("running"), "");
  const std::string app_directory = backup.GetFilePath(GetParentPath(backup.App("running")));
  fs::permissions(app_directory, fs::perms::none);
  const Result planned =
      user.RunStatefsck({"repair", store.GetLocation(), "--from-backup", backup.GetLocation()});
  fs::permissions(app_directory, fs::perms::owner_all);
  EXPECT_EQ(planned.exit_code, 3);
  EXPECT_THAT(planned.err, HasSubstr(app_directory));
  EXPECT_THAT(planned.err, HasSubstr("Permission denied"));
}

}  // namespace
}  // namespace statefsck::test
