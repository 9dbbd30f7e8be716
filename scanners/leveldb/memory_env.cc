#include "scanners/leveldb/memory_env.h"

#include "formats/text.h"
#include "scanners/core/error.h"

namespace statefsck::ldb {
namespace {

using leveldb::Slice;
using leveldb::Status;

std::string GetFileName(std::string_view path) {
  std::string_view name = GetBaseName(path);
  return ConsumeSuffix(name, ".ldb") ? std::string(name) + ".sst" : std::string(name);
}

class Appender : public leveldb::WritableFile {
 public:
  explicit Appender(std::shared_ptr<std::string> bytes) : bytes_(std::move(bytes)) {}

  Status Append(const Slice& data) override {
    bytes_->append(data.data(), data.size());
    return {};
  }
  Status Close() override { return {}; }
  Status Flush() override { return {}; }
  Status Sync() override { return {}; }

 private:
  std::shared_ptr<std::string> bytes_;
};

class SilentLogger : public leveldb::Logger {
  void Logv(const char* /*format*/, va_list /*arguments*/) override {}
};

}  // namespace

class MemoryEnv::Reader : public leveldb::SequentialFile, public leveldb::RandomAccessFile {
 public:
  Reader(MemoryEnv& env, std::shared_ptr<const Blob> blob) : env_(env), blob_(std::move(blob)) {}

  Status Read(uint64_t offset, size_t size, Slice* result, char* /*scratch*/) const override {
    if (offset > blob_->GetBytes().size()) return Status::IOError("read past the end");
    const std::string_view part = blob_->GetBytes().substr(offset, size);
    *result = {part.data(), part.size()};
    env_.MarkConsumed(part.size());
    return {};
  }

  Status Read(size_t size, Slice* result, char* scratch) override {
    Status status = Read(position_, size, result, scratch);
    position_ += result->size();
    return status;
  }

  Status Skip(uint64_t size) override {
    position_ += size;
    return {};
  }

 private:
  MemoryEnv& env_;
  std::shared_ptr<const Blob> blob_;
  uint64_t position_ = 0;
};

MemoryEnv::MemoryEnv(std::optional<SourceDirectory> directory)
    : EnvWrapper(Env::Default()), directory_(std::move(directory)) {
  if (!directory_) return;
  for (const Child& child : directory_->List()) {
    if (child.type == NODE_FILE && !child.name.ends_with(".ldb"))
      unchanged_files_.insert(child.name);
  }
}

std::shared_ptr<leveldb::DB> MemoryEnv::OpenDatabase(Status& status) {
  leveldb::Options options;
  options.env = this;
  options.create_if_missing = true;
  leveldb::DB* database = nullptr;
  status = leveldb::DB::Open(options, "db", &database);
  return {database, [this](leveldb::DB* open) {
            CancelPendingWork();
            delete open;
          }};
}

void MemoryEnv::Schedule(void (*work)(void*), void* argument) {
  if (!directory_) return EnvWrapper::Schedule(work, argument);
  const std::scoped_lock lock(mutex_);
  pending_work_ = [work, argument] { work(argument); };
}

// Closing a database waits for the scheduled compaction, which aborts if it cannot create a file.
void MemoryEnv::CancelPendingWork() {
  if (!directory_) return;
  closing_ = true;
  while (const std::function<void()> work = std::exchange(pending_work_, nullptr)) work();
}

void MemoryEnv::Put(const std::string& name, std::string bytes) {
  unchanged_files_.erase(name);
  written_files_[name] = std::make_shared<std::string>(std::move(bytes));
}

Status MemoryEnv::NewReader(const std::string& path, Reader*& reader) {
  const std::scoped_lock lock(mutex_);
  const std::string name = GetFileName(path);
  try {
    if (const auto found = written_files_.find(name); found != written_files_.end()) {
      reader = new Reader(*this, std::make_shared<Blob>(*found->second));
    } else if (unchanged_files_.contains(name)) {
      const std::shared_ptr<const Blob> file = directory_->Open(name);
      opened_files_[name] = file;
      reader = new Reader(*this, file);
    }
  } catch (const Error& error) {
    return Status::IOError(error.what());
  }
  return reader != nullptr ? Status() : Status::NotFound(name);
}

// The library keeps many small tables open, so one counter covers the bytes read from all of them.
void MemoryEnv::MarkConsumed(size_t count) {
  if (consumed_bytes_.fetch_add(count) + count < Blob::kMaxResidentBytes) return;
  consumed_bytes_ = 0;
  const std::scoped_lock lock(mutex_);
  for (const auto& [name, weak] : opened_files_) {
    if (const auto file = weak.lock()) file->Release();
  }
}

Status MemoryEnv::NewSequentialFile(const std::string& path, leveldb::SequentialFile** file) {
  Reader* reader = nullptr;
  Status status = NewReader(path, reader);
  *file = reader;
  return status;
}

Status MemoryEnv::NewRandomAccessFile(const std::string& path, leveldb::RandomAccessFile** file) {
  Reader* reader = nullptr;
  Status status = NewReader(path, reader);
  *file = reader;
  return status;
}

Status MemoryEnv::NewWritableFile(const std::string& path, leveldb::WritableFile** file) {
  const std::scoped_lock lock(mutex_);
  if (closing_) return Status::NotSupported(path);
  Put(GetFileName(path), "");
  *file = new Appender(written_files_[GetFileName(path)]);
  return {};
}

Status MemoryEnv::NewAppendableFile(const std::string& path, leveldb::WritableFile** /*file*/) {
  return Status::NotSupported(path);
}

bool MemoryEnv::FileExists(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  return written_files_.contains(GetFileName(path)) || unchanged_files_.contains(GetFileName(path));
}

Status MemoryEnv::GetChildren(const std::string& /*path*/, std::vector<std::string>* names) {
  const std::scoped_lock lock(mutex_);
  names->assign(unchanged_files_.begin(), unchanged_files_.end());
  for (const auto& [name, bytes] : written_files_) names->push_back(name);
  return {};
}

Status MemoryEnv::RemoveFile(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  unchanged_files_.erase(GetFileName(path));
  written_files_.erase(GetFileName(path));
  return {};
}

Status MemoryEnv::GetFileSize(const std::string& path, uint64_t* /*size*/) {
  return Status::NotSupported(path);
}

// The library renames only files that it has just written, and its info log, which is left as is.
Status MemoryEnv::RenameFile(const std::string& from, const std::string& to) {
  const std::scoped_lock lock(mutex_);
  const auto file = written_files_.extract(GetFileName(from));
  if (!file) return Status::NotFound(from);
  Put(GetFileName(to), *file.mapped());
  return {};
}

Status MemoryEnv::CreateDir(const std::string& /*path*/) { return {}; }
Status MemoryEnv::RemoveDir(const std::string& /*path*/) { return {}; }

Status MemoryEnv::LockFile(const std::string& /*path*/, leveldb::FileLock** lock) {
  *lock = new leveldb::FileLock();
  return {};
}

Status MemoryEnv::UnlockFile(leveldb::FileLock* lock) {
  delete lock;
  return {};
}

Status MemoryEnv::NewLogger(const std::string& /*path*/, leveldb::Logger** logger) {
  *logger = new SilentLogger();
  return {};
}

}  // namespace statefsck::ldb
