#include "repair/targets/zookeeper_files_target.h"

#include <mutex>

#include "formats/time.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/log.h"
#include "formats/zookeeper/snapshot.h"
#include "repair/core/error.h"
#include "repair/core/masked_acl.h"
#include "repair/targets/liveness.h"
#include "scanners/zookeeper/finding_types.h"

namespace statefsck {
namespace {

using zookeeper::Operation;
using zookeeper::Type;

// A tree, and the transactions that have been added to it.
struct TreeEditor {
  zookeeper::Tree tree;
  int64_t zxid = 0;
  std::vector<zookeeper::Transaction> transactions;

  void Add(Operation operation) {
    operation.path = tree.Keep(std::string(operation.path));
    tree.Apply(transactions.emplace_back(0, ++zxid, GetCurrentTimeMs(), operation.type,
                                         std::vector{operation}));
  }

  // Borrows the node's data and ACL.
  void Set(const std::string& path, const Node& node) {
    const zookeeper::Znode* current = tree.Find(path);
    const Entry expected = ToEntry(path, node);
    if (!Exists(node)) {
      if (current != nullptr) Add({.type = Type::kDelete, .path = path});
    } else if (current == nullptr) {
      const zookeeper::Znode* parent = tree.Find(GetParentPath(path));
      Add({.type = Type::kCreate,
           .path = path,
           .data = expected.data,
           .acl = expected.acl.empty() ? zookeeper::GetOpenAcl() : expected.acl,
           .version = parent != nullptr ? parent->stat.cversion + 1 : -1});
    } else {
      if (current->data != expected.data) {
        Add({.type = Type::kSetData,
             .path = path,
             .data = expected.data,
             .version = current->stat.version + 1});
      }
      if (!expected.acl.empty() && current->acl != expected.acl) {
        Add({.type = Type::kSetAcl,
             .path = path,
             .acl = expected.acl,
             .version = current->stat.aversion + 1});
      }
    }
  }
};

TreeEditor ApplyChangesToTree(const Store& store, const Changes& changes) {
  TreeEditor editor;
  if (store.ensemble) {
    editor = {store.ensemble->GetLeader().tree, store.ensemble->GetLeader().zxid};
  } else {
    std::mutex tree_mutex;
    store.source->WalkWithMetadata("", [&](int /*worker*/, const Entry& entry) {
      store.source->RequireReadable(entry.path, entry.fault, entry.fault_detail);
      RequireUnmaskedAcl(entry.path, entry.acl);
      // Without its session, an ephemeral znode would never expire.
      if (ToNode({.metadata = entry.metadata}).metadata().ephemeral()) return;
      const std::scoped_lock lock(tree_mutex);
      zookeeper::Znode node{.acl = editor.tree.Keep(std::string(entry.acl))};
      if (entry.data) node.data = editor.tree.Keep(std::string(*entry.data));
      editor.tree.AddWithParents(JoinPath(store.address.root(), entry.path), node);
    });
  }
  editor.tree.AddBuiltInZnodes();
  for (const Change& change : changes)
    editor.Set(JoinPath(store.address.root(), change.path()), change.after());
  return editor;
}

// The server keeps its newest log open, and the kernel grants no read lease on such a file.
void RefuseIfBeingWritten(const SourceDirectory& directory, const ConnectionOptions& access) {
  const auto logs = zookeeper::ListNumberedFiles(directory.List(), "log");
  if (logs.empty()) return;
  const std::string path = JoinPath(directory.local, logs.back().name);
  const Descriptor log(open(path.c_str(), kOpenToRead));
  if (log && fcntl(*log, F_SETLEASE, F_RDLCK) == 0) return;
  if (errno == EAGAIN)
    throw WriteRefusedError("a ZooKeeper server is writing to {}; stop it, or repair through zk://",
                            path);
  RefuseInconclusiveCheck(access, "ZooKeeper server",
                          fmt::format("cannot take a lease on {}: {}", path, GetErrnoMessage()));
}

FileContentList AddRemovalOfOthers(const SourceDirectory& directory, std::string_view prefix,
                                   FileContentList files) {
  for (const zookeeper::NumberedFile& old_file :
       zookeeper::ListNumberedFiles(directory.List(), prefix)) {
    if (std::ranges::count(files, old_file.name, &FileContentList::value_type::first) == 0) {
      files.emplace_back(old_file.name, std::nullopt);
    }
  }
  return files;
}

}  // namespace

ZooKeeperFilesTarget::ZooKeeperFilesTarget(const Store& store)
    : DirectoryTarget(store.address.location()) {
  if (const std::optional<std::string> missing = store.ensemble->DescribeMissingMembers()) {
    throw WriteRefusedError(
        "this ZooKeeper is an ensemble, and {}. A member that is repaired alone diverges "
        "from the others: name every member's directory, or use --output DEST",
        *missing);
  }
  for (const zookeeper::MemberState& server : store.ensemble->servers) {
    if (server.findings.Has(kZooKeeperSnapshotFuzzy)) {
      throw WriteRefusedError(
          "{} has no logs, though its snapshot shows that there were some; give "
          "--zk-log-dir, or use --output DEST",
          server.directory.snapshots.display_path);
    }
    Lock(server.directory.snapshots.local);
    Lock(server.directory.logs.local);
    RefuseIfBeingWritten(server.directory.logs, store.access);
  }
}

// A member must not start with a snapshot from a later epoch than its epoch files, so those are
// written first. With the new epoch, a member that has the snapshot wins any leader election
// against one without it.
FileContentList EncodeDataDirectory(const Store& store, const Changes& changes) {
  const TreeEditor editor = ApplyChangesToTree(store, changes);
  int64_t zxid = editor.zxid + 1;
  FileContentList files;
  if (store.ensemble && store.ensemble->IsReplicated()) {
    const int64_t epoch =
        std::ranges::max(store.ensemble->servers, {}, &zookeeper::MemberState::accepted_epoch)
            .accepted_epoch +
        1;
    zxid = epoch << 32;
    files.emplace_back(zookeeper::kAcceptedEpochFile, std::to_string(epoch));
    files.emplace_back(zookeeper::kCurrentEpochFile, std::to_string(epoch));
  }
  files.emplace_back(fmt::format("snapshot.{:x}", zxid), zookeeper::EncodeSnapshot(editor.tree));
  return files;
}

DirectoryChangeList ZooKeeperFilesTarget::Encode(const Store& store, const Changes& changes,
                                                 bool rewrite) const {
  const std::vector<zookeeper::MemberState>& servers = store.ensemble->servers;
  const int64_t last_zxid = store.ensemble->GetLeader().zxid;
  // An appended log is valid only if all members end at the same zxid.
  rewrite = rewrite || std::ranges::any_of(servers, [&](const zookeeper::MemberState& server) {
              return server.salvaged->zxid != last_zxid;
            });
  const FileContentList files =
      rewrite ? EncodeDataDirectory(store, changes)
              : FileContentList{
                    {fmt::format("log.{:x}", last_zxid + 1),
                     zookeeper::EncodeLog(ApplyChangesToTree(store, changes).transactions)}};
  DirectoryChangeList directories;
  for (const zookeeper::MemberState& server : servers) {
    const auto& [snapshots, logs] = server.directory;
    if (!rewrite) {
      *directories.Add() = MakeDirectoryChanges(logs.local, files);
    } else if (logs.local == snapshots.local) {
      *directories.Add() = MakeDirectoryChanges(
          logs.local, AddRemovalOfOthers(logs, "snapshot", AddRemovalOfOthers(logs, "log", files)));
    } else {
      *directories.Add() =
          MakeDirectoryChanges(snapshots.local, AddRemovalOfOthers(snapshots, "snapshot", files));
      *directories.Add() = MakeDirectoryChanges(logs.local, AddRemovalOfOthers(logs, "log", {}));
    }
  }
  return directories;
}

}  // namespace statefsck
