#include "repair/execution/local_copy.h"

#include <sys/stat.h>

#include <boost/filesystem/operations.hpp>

#include "formats/path.h"
#include "repair/core/progress.h"
#include "repair/execution/staged_directory.h"
#include "repair/io/file_writer.h"
#include "repair/targets/leveldb_target.h"
#include "repair/targets/zookeeper_files_target.h"
#include "scanners/sources/memory.h"

namespace statefsck {
namespace {

namespace fs = boost::filesystem;

// The maximum mode of a new parent directory of a store's root.
constexpr mode_t kParentMode = 0755;

fs::path ResolvePath(const std::string& path) {
  return fs::weakly_canonical(fs::absolute(path)).remove_trailing_separator();
}

Node MakeDirectoryNode(const CopyAccess& access, mode_t mode) {
  Node directory;
  directory.set_type(NODE_DIRECTORY);
  *directory.mutable_metadata() = access.owner;
  directory.mutable_metadata()->set_mode(mode);
  return directory;
}

// Directories are created first, parents before children, so files can be written in parallel.
void CopyTree(const Source& content, const std::string& staging, std::string_view root,
              const CopyAccess& access) {
  MemorySource tree(Backend::kFileSystem);
  content.WalkWithMetadata("", [&](int worker, Entry entry) {
    // The daemon never reads the lost or corrupt files that remain after a repair.
    if (IsDestroyed(entry.fault)) return;
    if (entry.fault != FAULT_NONE)
      throw Error("cannot copy {}: {}", entry.path, entry.fault_detail);
    if (entry.type == NODE_SPECIAL && !S_ISFIFO(ToNode(entry).metadata().mode()))
      throw Error("cannot copy {}: it is a device or a socket", entry.path);
    if (content.IsOnHdfs()) entry.metadata = {};
    tree.Add(entry, worker);
  });
  tree.Finalize();
  std::vector<FileWriter> writers =
      FileWriter::CreateWorkerWriters(staging, FileWriter::WriteMode::kNewTree);
  const auto write = [&](int worker, const Entry& entry) {
    Node node = ToNode(entry);
    // A store contains secrets, so a root without metadata gets mode 0700.
    if (entry.path.empty() && !node.has_metadata()) node = MakeDirectoryNode(access, S_IRWXU);
    // The destination may be accessible to users who cannot reach the source.
    if (entry.path.empty() || (root.empty() && !entry.path.contains('/'))) {
      const auto limit_mode = [&](Metadata& metadata) {
        metadata.set_mode(metadata.mode() & (access.mode_mask | ~ACCESSPERMS));
      };
      if (node.has_metadata()) limit_mode(*node.mutable_metadata());
      if (node.has_sidecar_metadata()) limit_mode(*node.mutable_sidecar_metadata());
    }
    writers[worker].Write(JoinPath(root, entry.path), node);
  };
  const std::span entries = tree.GetEntries();
  for (const Entry* entry : entries) {
    if (entry->type == NODE_DIRECTORY) write(0, *entry);
  }
  ParallelForWithProgress("entries copied", entries.size(), [&](int worker, size_t i) {
    if (entries[i]->type != NODE_DIRECTORY) write(worker, *entries[i]);
  });
}

// The files hold every secret of the store, so only its owner may read them.
void WriteDatabase(FileContentList contents, std::string_view root, const CopyAccess& access,
                   FileWriter& files) {
  files.Write(root, MakeDirectoryNode(access, S_IRWXU));
  for (auto& named_file : contents) {
    Node file;
    file.set_type(NODE_FILE);
    file.set_data(std::move(*named_file.second));
    files.Write(JoinPath(root, named_file.first), file);
  }
}

}  // namespace

std::string_view GetRootDirectoryName(const StoreKind& kind, Backend backend) {
  if (backend == Backend::kZooKeeper) return "version-2";
  if (backend == Backend::kLevelDb) return kind.leveldb_root;
  return kind.filesystem_root.empty() ? kind.default_directory : kind.filesystem_root;
}

void RequireOutside(const Store& store, const std::string& path, std::string_view option) {
  const auto contains_path = [&](const std::string& directory) {
    return !directory.empty() && IsWithin(ResolvePath(path).string(), directory);
  };
  const auto member_contains_path = [&](const StoreAddress::Member& member) {
    return contains_path(member.snapshots()) || contains_path(member.logs());
  };
  if (contains_path(store.address.location()) ||
      std::ranges::any_of(store.address.members(), member_contains_path)) {
    throw Error("{} {} is inside the store, and must be outside it", option, path);
  }
}

std::string WriteNewStore(const Store& original, const Plan& plan, const Source& content,
                          const std::string& destination, const CopyAccess& access) {
  RequireOutside(original, destination, "the new store");
  const fs::path target = ResolvePath(destination);
  // The daemon is configured with the parent directory of the root.
  const Backend backend = content.GetBackend();
  std::string root(GetRootDirectoryName(original.GetKind(), backend));
  if (target.filename() == root) root.clear();
  // Encoding may throw a WriteRefusedError, so it precedes the creation of any directory.
  FileContentList database;
  if (backend == Backend::kZooKeeper)
    database = EncodeDataDirectory(original, MakeChanges(plan, *original.source));
  const StagedDirectory staging(target, access);
  FileWriter files(staging.GetPath(), FileWriter::WriteMode::kNewTree);
  if (backend == Backend::kLevelDb) database = EncodeDatabase(content, 1);
  if (backend == Backend::kFileSystem) {
    CopyTree(content, staging.GetPath(), root, access);
  } else {
    WriteDatabase(std::move(database), root, access, files);
  }
  if (!root.empty()) files.Write("", MakeDirectoryNode(access, kParentMode & access.mode_mask));
  staging.Commit();
  return (fs::path(destination) / root).string();
}

}  // namespace statefsck
