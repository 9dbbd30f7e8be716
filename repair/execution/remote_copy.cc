#include "repair/execution/remote_copy.h"

#include <spdlog/spdlog.h>

#include <set>

#include "formats/text.h"
#include "formats/zookeeper/acl.h"
#include "repair/core/error.h"
#include "repair/core/masked_acl.h"
#include "repair/core/progress.h"
#include "repair/targets/hdfs_target.h"
#include "repair/targets/zookeeper_server_target.h"

namespace statefsck {
namespace {

[[noreturn]] void RefuseToOverwrite(const Store& destination) {
  throw WriteRefusedError("{} already holds a store, and a copy overwrites none",
                          destination.location);
}

// Rethrows every Error from `write`, including a WriteRefusedError, as a partial copy.
void RunCopyWrites(const std::function<void()>& write) {
  try {
    write();
  } catch (const std::exception& error) {
    throw Error("{}. The copy is not finished: run the command again", error.what());
  }
}

Node ReadHdfsStatus(hdfs::Client& client, std::string_view path) {
  Node node = hdfs::ReadFileStatus(client, std::string(path));
  if (node.fault() != FAULT_NONE) throw Error("cannot examine /{}: {}", path, node.fault_detail());
  return node;
}

// Sends the request that `make_request` returns for each entry but the root.
void SendForEachEntry(hdfs::Client& client, const MemorySource& content, std::string description,
                      const std::function<hdfs::Request(const Entry&)>& make_request) {
  constexpr size_t kBatchSize = 256;
  ProgressReporter progress_reporter(std::move(description), content.GetEntries().size());
  for (std::span rest = content.GetEntries().subspan(1); !rest.empty();) {
    std::vector<hdfs::Request> requests;
    for (const Entry* entry : rest.first(std::min(rest.size(), kBatchSize)))
      requests.push_back(make_request(*entry));
    rest = rest.subspan(requests.size());
    progress_reporter.Advance(requests.size());
    const std::vector<hdfs::Reply> replies = client.SendRequest(requests);
    for (size_t i = 0; i < replies.size(); ++i) {
      if (!replies[i].IsOk())
        throw Error("cannot write /{}: {}", requests[i].path, replies[i].cause);
    }
  }
}

// Sets the owner of the tree at `root` to the first of `owners` that is not the writer. This
// requires the HDFS superuser.
void SetTreeOwner(hdfs::Client& client, const std::string& root, const MemorySource& content,
                  const std::vector<std::string>& owners) {
  const std::string writer = ReadHdfsStatus(client, root).metadata().owner();
  const auto owner = std::ranges::find_if(
      owners, [&](const std::string& name) { return !name.empty() && name != writer; });
  if (owner == owners.end()) return;
  const std::string query = "op=SETOWNER&owner=" + hdfs::EscapeUrl(*owner);
  const hdfs::Reply reply = client.SendRequest({root, query, "PUT"});
  if (reply.exception == "AccessControlException") {
    return spdlog::warn("only {} can read the copy; the daemon must run as that user",
                        EscapeControlCharacters(writer));
  }
  if (!reply.IsOk()) throw Error("cannot set the owner of /{}: {}", root, reply.cause);
  SendForEachEntry(client, content, "owners set", [&](const Entry& entry) {
    return hdfs::Request{JoinPath(root, entry.path), query, "PUT"};
  });
}

// Returns the ACL for znodes that have none: the first one in `content`, else a digest ACL for the
// client's credentials, else the ACL of the nearest existing ancestor.
std::string ChooseDefaultAcl(const Store& destination, const MemorySource& content,
                             bool is_source_world_readable) {
  // The root's own ACL may be a fence.
  for (const Entry* entry : content.GetEntries().subspan(1)) {
    if (!entry->acl.empty()) return std::string(entry->acl);
  }
  if (const std::string& credentials = destination.access.zookeeper_credentials;
      !credentials.empty())
    return zookeeper::EncodeAcl(
        {{zookeeper::kAll, "digest", zookeeper::ComputeDigestId(credentials)}});
  for (std::string_view path = GetParentPath(destination.address.root());;
       path = GetParentPath(path)) {
    const Node ancestor = destination.server->Read(path);
    if (!Exists(ancestor) && !path.empty()) continue;
    const std::string& acl = ancestor.metadata().znode_acl();
    RequireUnmaskedAcl(fmt::format("/{}", path), acl);
    const auto is_world = [](const zookeeper::AclEntry& entry) { return entry.scheme == "world"; };
    if (!is_source_world_readable && std::ranges::any_of(zookeeper::DecodeAcl(acl), is_world)) {
      throw WriteRefusedError(
          "the source is private, and {} would inherit an ACL for world:anyone. Give the daemon's "
          "login with --zk-auth-file, or an ACL with --zk-acl; a daemon without a login needs "
          "--zk-acl world:anyone:cdrwa",
          destination.location);
    }
    return acl;
  }
}

Change MakeCreation(std::string_view path, std::optional<std::string_view> data,
                    std::string_view acl) {
  Change change;
  change.set_path(std::string(path));
  *change.mutable_after() = ToNode({.type = NODE_ZNODE, .data = data, .acl = acl});
  return change;
}

Changes PlanMissingParents(const Store& destination, const std::string& acl) {
  Changes changes;
  for (std::string_view path = GetParentPath(destination.address.root());
       !path.empty() && !Exists(destination.server->Read(path)); path = GetParentPath(path)) {
    *changes.Add() = MakeCreation(path, "", acl);
  }
  std::ranges::reverse(changes);
  return changes;
}

// Returns the paths that exist at `destination`. Refuses unless it is empty, or holds a guard with
// `guard_data` and nothing else that differs from `content`.
std::set<std::string, std::less<>> FindCopiedPaths(const Store& destination,
                                                   const MemorySource& content,
                                                   std::string_view guard,
                                                   std::string_view guard_data) {
  const Source& existing = *destination.source;
  if (existing.List("").empty()) {
    if (Exists(existing.Read(""))) return {""};
    return {};
  }
  const Node guard_node = existing.Read(guard);
  if (!Exists(guard_node)) RefuseToOverwrite(destination);
  if (guard_node.data() != guard_data) {
    throw WriteRefusedError(
        "{} holds the marker {} of another copy, and a copy overwrites no store. If the store "
        "there is complete, delete only the marker; if it is not needed, delete all of it",
        destination.location, guard);
  }
  std::set<std::string, std::less<>> paths;
  existing.Walk("", [&](int /*worker*/, const Entry& entry) {
    existing.RequireReadable(entry.path, entry.fault, entry.fault_detail);
    if (!IsWithin(guard, entry.path) && !HasSameContent(ToNode(entry), content.Read(entry.path))) {
      throw WriteRefusedError(
          "{} was written after the copy was interrupted. If nothing at {} is needed, delete it "
          "and copy again",
          existing.FormatPath(entry.path), destination.location);
    }
    paths.emplace(entry.path);
  });
  return paths;
}

}  // namespace

// The tree is written in a staging directory, and renamed to the root.
void CopyToHdfs(const Store& destination, const MemorySource& content,
                const std::string& source_owner, bool keeps_owner) {
  const std::string& root = destination.address.root();
  hdfs::Client& client = *destination.hdfs->GetClient();
  for (const Entry* entry : content.GetEntries()) {
    if (entry->type != NODE_DIRECTORY && entry->type != NODE_FILE)
      throw WriteRefusedError("{} is neither a file nor a directory", entry->path);
  }
  std::vector<std::string> owners = {source_owner};
  if (!keeps_owner)
    owners.insert(owners.begin(), ReadHdfsStatus(client, GetParentPath(root)).metadata().owner());
  const HdfsTarget lock(destination);
  if (Exists(ReadHdfsStatus(client, root))) RefuseToOverwrite(destination);
  RunCopyWrites([&] {
    const std::string staging = JoinPath(GetParentPath(root), GetStagingName(GetBaseName(root)));
    client.Require({staging, "op=DELETE&recursive=true", "DELETE"}, "clear");
    client.Require({staging, "op=MKDIRS&permission=700", "PUT"}, "create");
    SendForEachEntry(client, content, "entries copied", [&](const Entry& entry) {
      const char* query = entry.type == NODE_DIRECTORY ? "op=MKDIRS" : "op=CREATE&overwrite=true";
      return hdfs::Request{JoinPath(staging, entry.path), query, "PUT", entry.data};
    });
    SetTreeOwner(client, staging, content, owners);
    lock.Rename(staging, root);
  });
}

// The guard and the znodes above it are created in one atomic request. The guard holds a
// fingerprint of `content`, so that only the same copy resumes, and nothing has to be deleted.
void CopyToZooKeeper(const Store& destination, const MemorySource& content,
                     bool is_source_world_readable) {
  // The leading NUL makes it an invalid protobuf message.
  const std::string guard_data =
      fmt::format("{}statefsck copy {:016x}", '\0', ComputeFingerprint(content));
  const std::string default_acl = ChooseDefaultAcl(destination, content, is_source_world_readable);
  const auto get_acl = [&](std::string_view path) {
    const std::string acl = content.Read(path).metadata().znode_acl();
    return acl.empty() ? default_acl : acl;
  };
  const std::string_view guard = destination.GetKind().copy_guard;
  std::optional<ZooKeeperServerTarget> target;
  std::set<std::string, std::less<>> copied;
  const auto lock_and_inspect = [&] {
    target.emplace(destination);
    copied = FindCopiedPaths(destination, content, guard, guard_data);
  };
  const Changes parents = PlanMissingParents(destination, default_acl);
  if (parents.empty()) lock_and_inspect();

  RunCopyWrites([&] {
    if (!parents.empty()) {
      Store server = destination;
      server.address.clear_root();
      ZooKeeperServerTarget(server).Write({}, parents, {});
      lock_and_inspect();
    }
    const std::string root_acl = get_acl("");
    Changes changes;
    const auto add_creation = [&](std::string_view path, std::optional<std::string_view> data,
                                  std::string_view acl) {
      if (copied.emplace(path).second) *changes.Add() = MakeCreation(path, data, acl);
    };
    const auto write_changes = [&] { target->Write({}, std::exchange(changes, {}), {}); };
    add_creation("", std::nullopt, zookeeper::LiftFence(root_acl));
    add_creation(GetParentPath(guard), std::nullopt, get_acl(GetParentPath(guard)));
    add_creation(guard, guard_data, default_acl);
    write_changes();
    for (const Entry* entry : content.GetEntries())
      add_creation(entry->path, entry->data, entry->acl.empty() ? default_acl : entry->acl);
    write_changes();
    if (const Node root = destination.source->Read("");
        root.metadata().znode_acl() == zookeeper::LiftFence(root_acl)) {
      Node fenced = root;
      fenced.mutable_metadata()->set_znode_acl(root_acl);
      *changes.Add() = MakeChange(*destination.source, "", std::move(fenced), root);
    }
    *changes.Add() = MakeChange(*destination.source, std::string(guard), Node());
    write_changes();
  });
}

}  // namespace statefsck
