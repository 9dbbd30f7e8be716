#pragma once

#include <set>
#include <string>
#include <unordered_map>

#include "scanners/yarn/inventory.h"
#include "scanners/yarn/settings.h"

namespace statefsck::yarn {

// The ZooKeeper identities of the ResourceManager. It is assumed to have those of the store's most
// common ACL; for digest identities, the configuration takes precedence. Not thread-safe.
class DaemonIdentity {
 public:
  struct Permissions {
    int32_t assumed = 0;
    int32_t possible = 0;  // Includes grants to identities that cannot be confirmed or excluded.
  };

  DaemonIdentity(const Inventory& store, const Settings& settings);

  // Empty where the source has no ACLs.
  std::string_view GetCommonAcl() const { return common_acl_; }
  // `acl` must outlive this object.
  Permissions GetPermissions(std::string_view acl);

  // Returns `acl` with the daemon's own identities added. Never adds world:anyone.
  std::string AddDaemonEntries(std::string_view acl) const;

 private:
  std::string_view common_acl_;
  std::set<std::string> assumed_ = {"world:anyone"};  // Each as "scheme:id".
  std::set<std::string> possible_;
  std::vector<zookeeper::AclEntry> own_acl_entries_;
  std::unordered_map<std::string_view, Permissions> cache_;
};

}  // namespace statefsck::yarn
