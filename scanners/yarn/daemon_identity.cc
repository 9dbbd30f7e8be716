#include "scanners/yarn/daemon_identity.h"

#include "scanners/yarn/inventory_summary.h"

namespace statefsck::yarn {
namespace {

std::string FormatIdentity(const zookeeper::AclEntry& acl_entry) {
  return acl_entry.scheme + ":" + acl_entry.id;
}

}  // namespace

DaemonIdentity::DaemonIdentity(const Inventory& store, const Settings& settings)
    : common_acl_(FindCommonAcl(store)) {
  // In ZooKeeper's data files a masked id is the stored value, and matches no credentials.
  const auto may_be_daemon = [&](const zookeeper::AclEntry& acl_entry) {
    return acl_entry.scheme != "digest" ||
           (!settings.digest_ids && (settings.server_masks_acls || !IsMasked(acl_entry)));
  };
  for (const zookeeper::AclEntry& acl_entry : zookeeper::DecodeAcl(common_acl_)) {
    if (!may_be_daemon(acl_entry)) continue;
    assumed_.insert(FormatIdentity(acl_entry));
    if (acl_entry.scheme != "world" && (acl_entry.permissions & zookeeper::kWrite) != 0)
      own_acl_entries_.push_back(acl_entry);
  }
  for (const zookeeper::AclEntry& acl_entry : settings.configured_acl_entries) {
    if (acl_entry.scheme != "digest") assumed_.insert(FormatIdentity(acl_entry));
  }
  if (settings.digest_ids) {
    for (const std::string& id : *settings.digest_ids) {
      assumed_.insert("digest:" + id);
      if (settings.server_masks_acls) possible_.insert("digest:" + zookeeper::MaskDigestId(id));
      if (own_acl_entries_.empty()) own_acl_entries_.emplace_back(zookeeper::kAll, "digest", id);
    }
  }
  // The ResourceManager sets the root's ACL at each start, from zk-state-store.root-node.acl if
  // that is set. So the root's ACL may contain a daemon identity that no other znode has.
  const auto root = std::ranges::find(store.directories, std::string_view(), &Record::path);
  if (root == store.directories.end() || (*root)->acl == nullptr) return;
  for (const zookeeper::AclEntry& acl_entry : zookeeper::DecodeAcl(*(*root)->acl)) {
    if (may_be_daemon(acl_entry)) possible_.insert(FormatIdentity(acl_entry));
  }
}

DaemonIdentity::Permissions DaemonIdentity::GetPermissions(std::string_view acl) {
  const auto [cached, is_new] = cache_.try_emplace(acl);
  Permissions& permissions = cached->second;
  if (!is_new) return permissions;
  for (const zookeeper::AclEntry& acl_entry : zookeeper::DecodeAcl(acl)) {
    if (assumed_.contains(FormatIdentity(acl_entry))) permissions.assumed |= acl_entry.permissions;
    if (possible_.contains(FormatIdentity(acl_entry)))
      permissions.possible |= acl_entry.permissions;
  }
  permissions.possible |= permissions.assumed;
  return permissions;
}

std::string DaemonIdentity::AddDaemonEntries(std::string_view acl) const {
  std::vector<zookeeper::AclEntry> acl_entries = zookeeper::DecodeAcl(acl);
  for (const zookeeper::AclEntry& daemon_entry : own_acl_entries_) {
    const auto existing =
        std::ranges::find(acl_entries, FormatIdentity(daemon_entry), FormatIdentity);
    (existing != acl_entries.end() ? *existing : acl_entries.emplace_back(daemon_entry))
        .permissions |= daemon_entry.permissions;
  }
  return zookeeper::EncodeAcl(acl_entries);
}

}  // namespace statefsck::yarn
