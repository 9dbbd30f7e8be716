#include "repair/targets/leveldb_target.h"

#include <leveldb/write_batch.h>

#include "formats/leveldb/record_log.h"
#include "repair/core/error.h"
#include "scanners/leveldb/database_files.h"
#include "scanners/leveldb/memory_env.h"
#include "scanners/sources/overlay.h"

namespace statefsck {
namespace {

void RequireWritten(const leveldb::Status& status) {
  if (!status.ok()) throw Error("cannot prepare the LevelDB database: {}", status.ToString());
}

// Runs `write` on the database, and returns the files that LevelDB wrote. CURRENT is last: until it
// is replaced, the old manifest still describes the database.
FileContentList WriteTo(ldb::MemoryEnv& env, const std::function<void(leveldb::DB&)>& write) {
  leveldb::Status status;
  if (const std::shared_ptr<leveldb::DB> database = env.OpenDatabase(status)) write(*database);
  RequireWritten(status);
  FileContentList files;
  for (const auto& [name, bytes] : env.GetWrittenFiles())
    files.emplace_back(name, std::move(*bytes));
  std::ranges::stable_partition(files, [](const auto& file) { return file.first != "CURRENT"; });
  return files;
}

}  // namespace

LevelDbTarget::LevelDbTarget(const std::string& path)
    : DirectoryTarget(path),
      database_lock_(
          open(JoinPath(path, "LOCK").c_str(), O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)) {
  if (!database_lock_ && errno != ENOENT)
    throw Error("cannot lock {}/LOCK: {}", path, GetErrnoMessage());
  if (!database_lock_) return;
  const auto is_locked = ldb::IsLockedByOthers(*database_lock_, true);
  if (!is_locked) throw WriteRefusedError("cannot lock {}/LOCK: {}", path, is_locked.error());
  if (*is_locked) {
    throw WriteRefusedError(
        "another process, most likely a ResourceManager, holds {}/LOCK; stop it first", path);
  }
}

FileContentList EncodeDatabase(const Source& content, uint64_t first_number) {
  ldb::MemoryEnv env(std::nullopt);
  const std::string manifest = fmt::format("MANIFEST-{:06}", first_number);
  env.Put(manifest, ldb::EncodeEmptyManifest(first_number + 1));
  env.Put("CURRENT", manifest + "\n");
  return WriteTo(env, [&](leveldb::DB& database) {
    content.Walk("", [&](int /*worker*/, const Entry& entry) {
      const std::string_view value = entry.data.value_or("");
      RequireWritten(
          database.Put({}, {entry.path.data(), entry.path.size()}, {value.data(), value.size()}));
    });
    database.CompactRange(nullptr, nullptr);
  });
}

DirectoryChangeList LevelDbTarget::Encode(const Store& store, const Changes& changes,
                                          bool rewrite) const {
  const SourceDirectory directory = OpenLocalDirectory(store.address.location());
  const std::vector<Child> children = directory.List();
  ldb::MemoryEnv env(directory);
  FileContentList files;
  if (rewrite) {
    OverlaySource content(*store.source);
    for (const Change& change : changes) content.Set(change.path(), change.after());
    files = EncodeDatabase(content, ldb::DatabaseFiles(children).GetMaxFileNumber() + 1);
  } else {
    leveldb::WriteBatch batch;
    for (const Change& change : changes) {
      Exists(change.after()) ? batch.Put(change.path(), change.after().data())
                             : batch.Delete(change.path());
    }
    files =
        WriteTo(env, [&](leveldb::DB& database) { RequireWritten(database.Write({}, &batch)); });
  }
  for (const Child& child : children) {
    const bool numbered = ldb::DatabaseFiles({child}).GetMaxFileNumber() > 0;
    if (numbered && (rewrite || !env.FileExists(child.name)))
      files.emplace_back(child.name, std::nullopt);
  }
  DirectoryChangeList directories;
  *directories.Add() = MakeDirectoryChanges(directory.local, std::move(files));
  return directories;
}

}  // namespace statefsck
