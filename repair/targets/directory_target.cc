#include "repair/targets/directory_target.h"

#include <sys/file.h>

#include <set>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"
#include "repair/core/error.h"
#include "repair/core/progress.h"
#include "repair/io/file_writer.h"
#include "scanners/core/parallel.h"
#include "scanners/sources/directory.h"

namespace statefsck {
namespace {

// Above this count, one syncfs() is cheaper than several fsync() calls per file.
constexpr int kMaxSingleWriteCount = 100;

void WriteChange(const Change& change, int slot, FileWriter& files) {
  // A file and its sidecar cannot be replaced atomically. In between, a valid file must not fail
  // its checksum, and a corrupt one must not pass because its sidecar is missing.
  const Node& before = change.before();
  if (change.after().has_sidecar() && before.has_sidecar() &&
      VerifySidecar(before.data(), before.sidecar()) != Checksum::kFails) {
    files.Write(GetSidecarPath(change.path()), Node());
  }
  files.Write(change.path(), change.after(), slot);
}

void WriteSingly(const std::string& root, const Changes& changes) {
  FileWriter files(root, FileWriter::WriteMode::kInPlace);
  std::set<std::string_view> directories;
  ProgressReporter progress_reporter("changes written", changes.size());
  for (const Change& change : changes) {
    progress_reporter.Advance(1);
    WriteChange(change, 0, files);
    directories.erase(change.path());
    directories.insert(GetParentPath(change.path()));
  }
  for (const std::string_view directory : directories) files.SyncDirectory(directory);
}

void WriteInBulk(const std::string& root, const Changes& changes) {
  std::vector<FileWriter> writers =
      FileWriter::CreateWorkerWriters(root, FileWriter::WriteMode::kInBulk);
  if (std::ranges::any_of(changes, [](const Change& change) { return Exists(change.after()); })) {
    try {
      ParallelForWithProgress("changes staged", changes.size(), [&](int worker, size_t i) {
        const int slot = static_cast<int>(i);
        writers[worker].Stage(changes[slot].path(), changes[slot].after(), slot);
      });
      writers[0].Sync();
    } catch (const Error&) {
      writers[0].ClearStaging();
      throw;
    }
  }
  ForEachBatch(changes, [&](const ChangeBatch& batch) {
    ParallelFor(
        batch.size(), 16,
        [&](int worker, size_t i) { WriteChange(changes[batch[i]], batch[i], writers[worker]); },
        WorkloadKind::kIoBound);
  });
  writers[0].ClearStaging();
  writers[0].Sync();
}

void WriteFiles(const std::string& root, const Changes& changes) {
  FileWriter(root, FileWriter::WriteMode::kInBulk).ClearStaging();
  changes.size() <= kMaxSingleWriteCount ? WriteSingly(root, changes) : WriteInBulk(root, changes);
}

}  // namespace

// Locks the directory itself with flock(), so no lock file is created.
void DirectoryTarget::Lock(const std::string& path) {
  if (locks_.contains(path)) return;
  const Descriptor& directory = locks_[path] = OpenNamedDirectory(path);
  if (flock(*directory, LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) throw WriteRefusedError("another statefsck is writing to {}", path);
  throw WriteRefusedError("cannot lock {}: {}", path, GetErrnoMessage());
}

void DirectoryTarget::Write(const Journal& /*journal*/, const Changes& changes,
                            const DirectoryChangeList& directories) {
  if (directories.empty()) return WriteFiles(path_, changes);
  for (const DirectoryChanges& directory : directories) {
    if (!locks_.contains(directory.directory()))
      throw Error("{} is not a directory of the store", directory.directory());
    // The files of a database must become durable in order.
    WriteSingly(directory.directory(), directory.changes());
  }
}

DirectoryChanges MakeDirectoryChanges(const std::string& directory, FileContentList files) {
  const DirectorySource source(directory);
  DirectoryChanges result;
  result.set_directory(directory);
  for (auto& file : files) {
    Node node;
    if (file.second) {
      node.set_type(NODE_FILE);
      node.set_data(std::move(*file.second));
    }
    *result.add_changes() = MakeChange(source, file.first, std::move(node));
  }
  result.set_others_fingerprint(ComputeUnchangedFilesFingerprint(result));
  return result;
}

}  // namespace statefsck
