// Permissions of the local files that `copy`, `--output` and `repair` write.
#include <gmock/gmock.h>
#include <sys/stat.h>

#include <filesystem>

#include "tests/support/defects.h"
#include "tests/support/unprivileged_runner.h"

namespace statefsck::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kOwnerUid = 65534;
constexpr uid_t kOtherUid = 54321;

struct stat ReadStatus(const std::string& path) {
  struct stat status{};
  EXPECT_EQ(stat(path.c_str(), &status), 0) << path;
  return status;
}

// The number of files below `directory` that `user` can read, whether or not it can list them.
size_t CountReadableFiles(uid_t user, const std::string& directory) {
  ArgumentList command = {"setpriv",
                          fmt::format("--reuid={}", user),
                          fmt::format("--regid={}", user),
                          "--clear-groups",
                          "sh",
                          "-c",
                          R"(for f; do test -r "$f" && echo; done)",
                          "sh"};
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory)) {
    if (entry.is_regular_file()) command.push_back(entry.path());
  }
  return RunProgram(command).out.size();
}

void ExpectPrivateToOwner(const std::string& directory) {
  EXPECT_GT(CountReadableFiles(0, directory), 0);
  EXPECT_EQ(CountReadableFiles(kOwnerUid, directory), CountReadableFiles(0, directory));
  EXPECT_EQ(CountReadableFiles(kOtherUid, directory), 0);
}

// kOwner owns the store, and only the mode of its parent directory denies access to other users.
class CopyAccessTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (geteuid() != 0) GTEST_SKIP() << "only root can act as several users";
    RunProgram({"chown", "-R", fmt::format("{0}:{0}", kOwnerUid), store_.GetLocation()});
    fs::permissions(store_.GetLocation(), fs::perms::owner_all);
  }

  TemporaryStore store_{GetParam()};
};

TEST_P(CopyAccessTest, CopyOnEveryBackendIsPrivateToTheOwner) {
  for (const char* backend : {"filesystem", "leveldb", "zookeeper"}) {
    SCOPED_TRACE(backend);
    const std::string destination = store_.GetTemporaryDirectory() / backend + "/new";
    const mode_t old_umask = umask(077);
    const Result result = store_.Run("copy", {destination, "--backend", backend});
    umask(old_umask);
    ASSERT_EQ(result.exit_code, 0) << result.err;
    ExpectPrivateToOwner(destination);
    ASSERT_EQ(store_.Run("copy", {destination + "2", "--backend", backend}).exit_code, 0);
    fs::permissions(store_.GetTemporaryDirectory() / backend, fs::perms(0755));
    ExpectPrivateToOwner(destination + "2");
  }
}

TEST_P(CopyAccessTest, ExistingDestinationKeepsItsInodeOwnerAndMode) {
  const std::string root_name = fs::path(store_.Open().address.location()).filename();
  int count = 0;
  for (const std::string& name : {std::string("backup"), root_name}) {
    for (const auto& [owner, mode] : {std::pair<uid_t, mode_t>(kOwnerUid, 0700), {0, 0755}}) {
      for (const ArgumentList& subcommand :
           {ArgumentList{"copy"}, ArgumentList{"repair", "--output"}}) {
        const std::string destination =
            store_.GetTemporaryDirectory() / fmt::format("{}/{}", ++count, name);
        SCOPED_TRACE(destination);
        fs::create_directories(destination);
        ASSERT_EQ(chown(destination.c_str(), owner, owner) | chmod(destination.c_str(), mode), 0);
        const struct stat before = ReadStatus(destination);
        ASSERT_EQ(store_
                      .Run(subcommand[0], ArgumentList(subcommand.begin() + 1, subcommand.end()) +
                                              ArgumentList{destination})
                      .exit_code,
                  0);
        const struct stat after = ReadStatus(destination);
        EXPECT_EQ(std::tie(after.st_ino, after.st_uid, after.st_mode),
                  std::tie(before.st_ino, before.st_uid, before.st_mode));
        ExpectPrivateToOwner(destination);
        EXPECT_EQ(store_.Run("diff", {destination}).out, "No difference.\n");
      }
    }
  }
}

TEST_P(CopyAccessTest, DestinationMayHaveReadOnlyParentAndLostAndFound) {
  const std::string destination = store_.GetTemporaryDirectory() / "mount";
  fs::create_directories(destination + "/lost+found");
  fs::permissions(destination + "/lost+found", fs::perms::owner_all);
  ASSERT_EQ(chown(destination.c_str(), kOwnerUid, kOwnerUid), 0);
  const Result result =
      UnprivilegedRunner().RunStatefsck({"copy", store_.GetLocation(), destination});
  EXPECT_EQ(result.exit_code, 0) << result.err;
  EXPECT_EQ(UnprivilegedRunner().RunStatefsck({"check", destination}).exit_code, 0);
}

TEST_P(CopyAccessTest, RepairCreatesNoFileMoreReadableThanTheOthers) {
  store_.DeleteEntry("EpochNode");
  fs::permissions(store_.GetLocation(), fs::perms(0755));
  RunProgram({"find", store_.GetLocation(), "-type", "f", "-exec", "chmod", "600", "{}", "+"});
  store_.ApplyRepair();
  ExpectPrivateToOwner(store_.GetLocation());
}

TEST_P(CopyAccessTest, DefaultAclDoesNotApplyToReplacedOrCopiedFiles) {
  const std::string destination = store_.GetTemporaryDirectory() / "shared";
  fs::create_directory(destination);
  fs::permissions(store_.GetLocation(), fs::perms(0755));
  RunProgram({"find", store_.GetLocation(), "-type", "f", "-exec", "chmod", "640", "{}", "+"});
  ASSERT_EQ(RunProgram({"find", store_.GetLocation(), destination, "-type", "d", "-exec", "setfacl",
                        "-dm", fmt::format("u:{}:rx", kOtherUid), "{}", "+"})
                .exit_code,
            0);
  ASSERT_EQ(store_.Run("copy", {destination + "/new"}).exit_code, 0);
  ExpectPrivateToOwner(destination);
  ASSERT_EQ(
      store_.Run("prune", store_.GetApplyOptions() + ArgumentList{"--trim-diagnostics", "200"})
          .exit_code,
      0);
  ExpectPrivateToOwner(store_.GetLocation());
  ASSERT_EQ(store_.Undo().exit_code, 0);
  ExpectPrivateToOwner(store_.GetLocation());
}

TEST_P(CopyAccessTest, AclMaskOfAnAncestorIsNotItsGroupPermission) {
  RunProgram({"chgrp", "-R", std::to_string(kOtherUid), store_.GetLocation()});
  ASSERT_EQ(RunProgram({"setfacl", "-m", "u:1:x", store_.GetLocation()}).exit_code, 0);
  ExpectPrivateToOwner(store_.GetLocation());
  ASSERT_EQ(store_.Run("copy", {store_.GetTemporaryDirectory() / "new"}).exit_code, 0);
  ExpectPrivateToOwner(store_.GetTemporaryDirectory() / "new");
}

TEST_P(CopyAccessTest, RefusesStagingDirectoryOfAnotherUser) {
  const std::string staging = store_.GetTemporaryDirectory() / GetStagingName("new");
  fs::create_directory(staging);
  ASSERT_EQ(chown(staging.c_str(), kOtherUid, kOtherUid), 0);
  EXPECT_EQ(store_.Run("copy", {store_.GetTemporaryDirectory() / "new"}).exit_code, 4);
  EXPECT_TRUE(fs::is_empty(staging));
}

INSTANTIATE_TEST_SUITE_P(, CopyAccessTest, testing::Values(kFiles, kLevelDb, kZooKeeper));

TEST(CopyGroupTest, GroupBitsAreDroppedWhereTheGroupCannotBeKept) {
  if (geteuid() != 0) GTEST_SKIP() << "only root can act as several users";
  const TemporaryStore store;
  const std::string destination = store.GetTemporaryDirectory() / "backup";
  fs::create_directory(destination);
  ASSERT_EQ(chown(destination.c_str(), kOwnerUid, kOwnerUid), 0);
  ASSERT_EQ(chown(store.GetFilePath("EpochNode").c_str(), kOwnerUid, kOtherUid), 0);
  fs::permissions(store.GetFilePath("EpochNode"), fs::perms(0640));
  ASSERT_EQ(UnprivilegedRunner().RunStatefsck({"copy", store.GetLocation(), destination}).exit_code,
            0);
  EXPECT_EQ(ReadStatus(destination + "/FSRMStateRoot/EpochNode").st_mode & ACCESSPERMS, 0600);
}

}  // namespace
}  // namespace statefsck::test
