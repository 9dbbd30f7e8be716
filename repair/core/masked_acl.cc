#include "repair/core/masked_acl.h"

#include "formats/path.h"
#include "formats/zookeeper/acl.h"
#include "repair/core/error.h"

namespace statefsck {

void RequireUnmaskedAcl(std::string_view path, std::string_view acl) {
  if (!zookeeper::IsMasked(acl)) return;
  throw WriteRefusedError(
      "the ACL of {} is masked: ZooKeeper returns a digest id as USER:x to a login without ADMIN, "
      "and no login matches that id. Use a login with ADMIN (--zk-auth-file), or ZooKeeper's data "
      "directory",
      path.empty() ? "the store's root" : path);
}

void RequireUnmaskedAcls(const Changes& changes) {
  for (const Change& change : changes) {
    const std::string& before = change.before().metadata().znode_acl();
    const std::string& after = change.after().metadata().znode_acl();
    if (before == after) continue;
    RequireUnmaskedAcl(change.path(), before);
    RequireUnmaskedAcl(change.path(), after);
  }
}

void RestoreMaskedAcls(const Source& store, Changes& changes) {
  Nodes ancestors;
  for (Change& change : changes) {
    const std::string acl = change.after().metadata().znode_acl();
    if (acl == change.before().metadata().znode_acl() || !zookeeper::IsMasked(acl)) continue;
    for (std::string_view path = change.path(); !path.empty();) {
      path = GetParentPath(path);
      const auto [ancestor, is_new] = ancestors.try_emplace(std::string(path));
      if (is_new) ancestor->second = store.Read(path);
      const std::string& candidate = ancestor->second.metadata().znode_acl();
      if (zookeeper::MaskAcl(candidate) != acl) continue;
      change.mutable_after()->mutable_metadata()->set_znode_acl(candidate);
      break;
    }
    RequireUnmaskedAcl(change.path(), change.after().metadata().znode_acl());
  }
}

}  // namespace statefsck
