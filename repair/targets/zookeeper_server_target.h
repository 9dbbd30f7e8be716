#pragma once

#include "repair/targets/remote_lock.h"
#include "repair/targets/target.h"

namespace statefsck {

// A running ensemble. Changes are sent in as few atomic multi requests as the size limit allows; a
// request fails if another client has modified one of its znodes.
class ZooKeeperServerTarget : public Target {
 public:
  explicit ZooKeeperServerTarget(const Store& store);

  void Write(const Journal& journal, const Changes& changes,
             const DirectoryChangeList& directories) override;

 private:
  zookeeper::Status SubmitOperation(const zookeeper::Operation& operation) const;
  void WriteBatch(std::span<const Change* const> batch) const;
  void SetAcl(const std::string& path, std::string_view acl) const;

  std::shared_ptr<const zookeeper::ServerSource> server_;
  std::string root_;
  std::optional<RemoteLock> remote_lock_;
};

}  // namespace statefsck
