#pragma once

#include <leveldb/db.h>
#include <leveldb/env.h>

#include <map>
#include <mutex>
#include <set>

#include "scanners/sources/storage.h"

namespace statefsck::ldb {

// A leveldb::Env over a database directory that keeps all writes in memory, because even opening a
// database rewrites its files. Tables are named ".sst", the only suffix that Hadoop's LevelDB
// reads.
class MemoryEnv : public leveldb::EnvWrapper {
 public:
  // Starts with the files of `directory`, or empty if it is nullopt.
  explicit MemoryEnv(std::optional<SourceDirectory> directory);

  // Returns null on failure. A database backed by a directory is never compacted, because that
  // would drop previous record versions. So it accepts one write of any size; a second may block
  // forever.
  std::shared_ptr<leveldb::DB> OpenDatabase(leveldb::Status& status);

  void Put(const std::string& name, std::string bytes);
  const std::map<std::string, std::shared_ptr<std::string>>& GetWrittenFiles() const {
    return written_files_;
  }
  // Returns the original files that have been neither removed nor overwritten.
  const std::set<std::string>& GetUnchangedFiles() const { return unchanged_files_; }

  using Status = leveldb::Status;
  Status NewSequentialFile(const std::string& path, leveldb::SequentialFile** file) override;
  Status NewRandomAccessFile(const std::string& path, leveldb::RandomAccessFile** file) override;
  Status NewWritableFile(const std::string& path, leveldb::WritableFile** file) override;
  Status NewAppendableFile(const std::string& path, leveldb::WritableFile** file) override;
  bool FileExists(const std::string& path) override;
  Status GetChildren(const std::string& path, std::vector<std::string>* names) override;
  Status RemoveFile(const std::string& path) override;
  Status CreateDir(const std::string& path) override;
  Status RemoveDir(const std::string& path) override;
  Status GetFileSize(const std::string& path, uint64_t* size) override;
  Status RenameFile(const std::string& from, const std::string& to) override;
  Status LockFile(const std::string& path, leveldb::FileLock** lock) override;
  Status UnlockFile(leveldb::FileLock* lock) override;
  Status NewLogger(const std::string& path, leveldb::Logger** logger) override;
  void Schedule(void (*work)(void*), void* argument) override;

 private:
  class Reader;
  Status NewReader(const std::string& path, Reader*& reader);
  void MarkConsumed(size_t count);
  void CancelPendingWork();

  std::optional<SourceDirectory> directory_;
  std::mutex mutex_;  // The library compacts on a background thread.
  std::set<std::string> unchanged_files_;
  std::map<std::string, std::shared_ptr<std::string>> written_files_;
  std::map<std::string, std::weak_ptr<const Blob>> opened_files_;
  std::atomic<size_t> consumed_bytes_ = 0;
  std::function<void()> pending_work_;  // At most one compaction is pending.
  bool closing_ = false;
};

}  // namespace statefsck::ldb
