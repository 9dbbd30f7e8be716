#include "formats/zookeeper/tree.h"

#include "formats/checksum.h"
#include "formats/path.h"
#include "formats/zookeeper/acl.h"

namespace statefsck::zookeeper {
namespace {

constexpr int64_t kContainerOwner = INT64_MIN;
constexpr int64_t kTtlOwnerMask = -(int64_t{1} << 56);

uint32_t ComputeDataCrc(std::string_view path, const Znode& node) {
  return ComputeCrc32(node.data.value_or(""),
                      ComputeCrc32(path, path.empty() ? 0 : ComputeCrc32("/")));
}

int64_t ComputeEphemeralOwner(const Transaction& transaction, const Operation& operation) {
  if (operation.type == Type::kCreateContainer) return kContainerOwner;
  if (operation.type == Type::kCreateTtl) return kTtlOwnerMask | operation.ttl;
  return operation.ephemeral ? transaction.session : 0;
}

}  // namespace

int64_t GetOwnerSession(const Stat& stat) {
  return stat.owner == kContainerOwner || stat.owner >> 40 == kTtlOwnerMask >> 40 ? 0 : stat.owner;
}

const Znode* Tree::Find(std::string_view path) const {
  const auto found = nodes_.find(path);
  return found == nodes_.end() ? nullptr : &found->second;
}

bool Tree::Add(std::string_view path, Znode node) {
  // A snapshot is written depth first, so a node's parent is the last node or one of its ancestors.
  const std::string_view parent = GetParentPath(path);
  const bool has_parent =
      insertion_hint_.place && IsWithin((*insertion_hint_.place)->first, parent);
  if (!path.empty() && !has_parent && !nodes_.contains(parent)) return false;
  node.data_crc = ComputeDataCrc(path, node);
  if (GetOwnerSession(node.stat) != 0) ephemeral_nodes_.emplace(node.stat.owner, path);
  // A first child, or the next znode in sorted order, is inserted directly after the last one.
  const auto hint = insertion_hint_.place ? std::next(*insertion_hint_.place) : nodes_.end();
  insertion_hint_.place = nodes_.insert_or_assign(hint, std::string(path), node);
  return true;
}

void Tree::AddWithParents(std::string_view path, const Znode& node) {
  if (Add(path, node)) return;
  AddWithParents(GetParentPath(path), {});
  Add(path, node);
}

void Tree::AddBuiltInZnodes() {
  for (const char* path : {"", "zookeeper", "zookeeper/quota"}) {
    if (!nodes_.contains(path)) Add(path, {.data = "", .acl = GetOpenAcl()});
  }
}

void Tree::Create(const Transaction& transaction, const Operation& operation) {
  const auto parent = nodes_.find(GetParentPath(operation.path));
  if (parent == nodes_.end()) return;
  const int64_t zxid = transaction.zxid;
  if (const auto existing = nodes_.find(operation.path); existing == nodes_.end()) {
    Add(operation.path, {.data = operation.data,
                         .acl = operation.acl,
                         .stat = {.czxid = zxid,
                                  .mzxid = zxid,
                                  .ctime = transaction.time,
                                  .mtime = transaction.time,
                                  .owner = ComputeEphemeralOwner(transaction, operation),
                                  .pzxid = zxid}});
  } else {
    // The znode was created during the snapshot, after the ACL table had been written.
    if (existing->second.acl == kEmptyAcl) existing->second.acl = operation.acl;
    if (operation.type != Type::kCreate) return;
  }
  Stat& stat = parent->second.stat;
  const int64_t cversion = operation.version == -1 ? int64_t{stat.cversion} + 1 : operation.version;
  if (cversion > stat.cversion) {
    stat.cversion = static_cast<int32_t>(cversion);
    stat.pzxid = zxid;
  }
}

void Tree::Delete(std::string_view path, int64_t zxid) {
  const auto parent = nodes_.find(GetParentPath(path));
  if (parent == nodes_.end() || path.empty()) return;
  parent->second.stat.pzxid = std::max(parent->second.stat.pzxid, zxid);
  const auto node = nodes_.find(path);
  if (node == nodes_.end()) return;
  ephemeral_nodes_.erase({node->second.stat.owner, node->first});
  nodes_.erase(node);
  insertion_hint_.place.reset();
}

void Tree::CloseSession(const Transaction& transaction) {
  sessions.erase(transaction.session);
  while (true) {
    const auto owned = ephemeral_nodes_.lower_bound({transaction.session, ""});
    if (owned == ephemeral_nodes_.end() || owned->first != transaction.session) return;
    Delete(ephemeral_nodes_.extract(owned).value().second, transaction.zxid);
  }
}

void Tree::Apply(const Transaction& transaction) {
  if (transaction.type == Type::kCreateSession) sessions[transaction.session] = transaction.timeout;
  for (const Operation& operation : transaction.operations) {
    if (IsCreate(operation.type)) {
      Create(transaction, operation);
    } else if (IsDelete(operation.type)) {
      Delete(operation.path, transaction.zxid);
    } else if (const auto found = nodes_.find(operation.path); found != nodes_.end()) {
      Znode& node = found->second;
      if (operation.type == Type::kSetAcl) {
        node.acl = operation.acl;
        node.stat.aversion = operation.version;
      } else {
        node.data = operation.data;
        node.data_crc = ComputeDataCrc(operation.path, node);
        node.stat.version = operation.version;
        node.stat.mzxid = transaction.zxid;
        node.stat.mtime = transaction.time;
      }
    }
  }
  if (transaction.type == Type::kCloseSession) CloseSession(transaction);
}

uint64_t Tree::ComputeDigest() const {
  uint64_t sum = 0;
  std::string fields;
  for (const auto& [path, node] : nodes_) {
    if (path.starts_with("zookeeper/")) continue;
    const Stat& stat = node.stat;
    fields.clear();
    for (const int64_t field : {stat.czxid, stat.mzxid, stat.pzxid, stat.ctime, stat.mtime}) {
      AppendBigEndian(fields, field);
    }
    for (const int32_t field : {stat.version, stat.cversion, stat.aversion}) {
      AppendBigEndian(fields, field);
    }
    AppendBigEndian(fields, stat.owner);
    sum += ComputeCrc32(fields, node.data_crc);
  }
  return sum;
}

}  // namespace statefsck::zookeeper
