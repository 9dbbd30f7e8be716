// Several entries cannot be moved into an existing directory atomically. So a guard file takes the
// name of one that the daemon must parse, and is replaced last. The guard lists the other entries,
// which proves to the next run that it may delete them.
#include "repair/execution/staged_directory.h"

#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>
#include <set>

#include "formats/text.h"
#include "repair/core/error.h"
#include "repair/io/file_writer.h"

namespace statefsck {
namespace {

namespace fs = boost::filesystem;
using namespace std::string_view_literals;

// Invalid as a protobuf message, Java stream or LevelDB CURRENT file. NUL-prefixed names follow.
constexpr std::string_view kGuardHeader = "\0statefsck: unfinished copy"sv;
constexpr std::array kGuardPrefixes = {"RMVersionNode"sv, "EpochNode"sv, "CURRENT"sv, "snapshot."sv,
                                       "app_"sv,          "driver_"sv,   "worker_"sv};

std::set<std::string> ListNames(const fs::path& directory) {
  std::set<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory))
    names.insert(entry.path().filename().string());
  return names;
}

std::vector<std::string> FindGuardCandidates(const fs::path& directory,
                                             const std::set<std::string>& names) {
  std::vector<std::string> candidates;
  for (const std::string_view prefix : kGuardPrefixes) {
    for (const std::string& name : names) {
      if (name.starts_with(prefix) && fs::is_regular_file(fs::symlink_status(directory / name)))
        candidates.push_back(name);
    }
  }
  return candidates;
}

void SyncFileSystem(const fs::path& directory) {
  FileWriter(directory.string(), FileWriter::WriteMode::kNewTree).Sync();
}

}  // namespace

StagedDirectory::StagedDirectory(fs::path destination, CopyAccess access)
    : destination_(std::move(destination)),
      access_(std::move(access)),
      destination_exists_(fs::exists(destination_)),
      staging_(destination_exists_ ? destination_ / GetStagingName("new")
                                   : destination_.parent_path() /
                                         GetStagingName(destination_.filename().string())) {
  if (destination_exists_) {
    if (!fs::is_directory(destination_))
      throw WriteRefusedError("{} already exists and is not a directory", destination_.string());
    lock_.emplace(destination_.string());
    RemoveInterruptedCommit();
  } else {
    CreateParents(destination_.parent_path());
  }
  if (fs::is_symlink(staging_)) fs::remove(staging_);
  if (mkdir(staging_.c_str(), S_IRWXU) != 0 && errno != EEXIST)
    throw Error("cannot create {}: {}", staging_.string(), GetErrnoMessage());
  // In a shared parent such as /tmp, another user may have created it. An interrupted copy may
  // have given it to the store's owner.
  if (struct stat status{}; lstat(staging_.c_str(), &status) != 0 || !S_ISDIR(status.st_mode) ||
                            (status.st_uid != geteuid() && status.st_uid != access_.owner.uid())) {
    throw WriteRefusedError("{} is not a directory of this user or of the store's owner; remove it",
                            staging_.string());
  }
  if (!lock_) lock_.emplace(staging_.string());
  fs::permissions(staging_, fs::owner_all);
  for (const std::string& name : ListNames(staging_)) fs::remove_all(staging_ / name);
}

StagedDirectory::~StagedDirectory() {
  boost::system::error_code error;
  fs::remove_all(staging_, error);
}

// The store's owner must be able to traverse them under any umask.
void StagedDirectory::CreateParents(const fs::path& directory) const {
  if (fs::exists(directory)) return;
  CreateParents(directory.parent_path());
  fs::create_directory(directory);
  if (geteuid() == 0 && access_.owner.has_uid() &&
      (fs::status(directory).permissions() & fs::others_exe) == 0 &&
      lchown(directory.c_str(), access_.owner.uid(), access_.owner.gid()) != 0) {
    throw Error("cannot set the owner of {}: {}", directory.string(), GetErrnoMessage());
  }
}

void StagedDirectory::RemoveInterruptedCommit() const {
  std::set<std::string> names = ListNames(destination_);
  names.erase(staging_.filename().string());
  names.erase(std::string(kLostAndFoundName));
  if (names.empty()) return;
  for (const std::string& guard : FindGuardCandidates(destination_, names)) {
    const std::string path = (destination_ / guard).string();
    const auto file = Blob::Map(*Descriptor(open(path.c_str(), kOpenToRead)), path);
    std::string_view listed = file->GetBytes();
    if (!Consume(listed, kGuardHeader)) continue;
    std::set<std::string> unlisted = names;
    while (!listed.empty()) unlisted.erase(std::string(ConsumeUntil(listed, '\0')));
    if (!unlisted.empty()) break;
    names.erase(guard);
    for (const std::string& name : names) fs::remove_all(destination_ / name);
    SyncFileSystem(destination_);
    fs::remove(path);
    return;
  }
  throw WriteRefusedError("{} already exists and is not an empty directory", destination_.string());
}

void StagedDirectory::MoveEntries() const {
  std::set<std::string> names = ListNames(staging_);
  const std::vector<std::string> candidates = FindGuardCandidates(staging_, names);
  const std::string guard = names.size() > 1 && !candidates.empty() ? candidates.front() : "";
  if (!guard.empty()) {
    std::string content(kGuardHeader);
    for (const std::string& name : names) (content += '\0') += name;
    const fs::path guard_file = staging_ / GetStagingName("guard");
    WritePrivateFile(guard_file.string(), std::move(content));
    fs::rename(guard_file, destination_ / guard);
    SyncFileSystem(destination_);
    names.erase(guard);
  }
  for (const std::string& name : names) fs::rename(staging_ / name, destination_ / name);
  if (!guard.empty()) {
    SyncFileSystem(destination_);
    fs::rename(staging_ / guard, destination_ / guard);
  }
  fs::remove(staging_);
}

void StagedDirectory::Commit() const {
  SyncFileSystem(staging_);
  destination_exists_ ? MoveEntries() : fs::rename(staging_, destination_);
  SyncFileSystem(destination_);
}

}  // namespace statefsck
