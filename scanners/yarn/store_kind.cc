#include "scanners/yarn/store_kind.h"

#include "scanners/yarn/layout.h"

namespace statefsck::yarn {
namespace {

// The directory above the root may hold other entries with these names.
bool IsStoreRoot(std::string_view name, std::span<const Child> children) {
  return name == kFileSystemRoot || name == kZooKeeperRoot ||
         (!std::ranges::contains(children, kFileSystemRoot, &Child::name) &&
          std::ranges::any_of(children, [](const Child& child) {
            return child.name == kAppRoot || child.name == kTokenRoot ||
                   child.name == kVersionPath || child.name == kEpochPath;
          }));
}

bool OwnsDatabase(const Source& database) {
  return Exists(database.Read(kVersionPath)) || Exists(database.Read(kEpochPath)) ||
         !database.List(kAppRoot).empty();
}

// The ResourceManager creates these two znodes with null data, and would not start if one were
// empty.
bool IsNullWhenEmpty(std::string_view path) {
  return GetBaseName(path) == kAmKeysRoot || path.ends_with(kSequencePath);
}

}  // namespace

constexpr StoreKind kStoreKind = {.id = StoreAddress::RESOURCE_MANAGER,
                                  .daemon_name = "ResourceManager",
                                  .filesystem_root = kFileSystemRoot,
                                  .zookeeper_root = kZooKeeperRoot,
                                  .leveldb_root = kLevelDbRoot,
                                  .default_remote_path = "rmstore",
                                  .supports_hdfs = true,
                                  .copy_guard = kCopyGuard,
                                  .version_path = kVersionPath,
                                  .epoch_path = kEpochPath,
                                  .is_root = IsStoreRoot,
                                  .owns_database = OwnsDatabase,
                                  .is_null_when_empty = IsNullWhenEmpty};

}  // namespace statefsck::yarn
