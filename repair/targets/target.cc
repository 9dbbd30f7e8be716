#include "repair/targets/target.h"

#include "repair/targets/directory_target.h"
#include "repair/targets/hdfs_target.h"
#include "repair/targets/leveldb_target.h"
#include "repair/targets/zookeeper_files_target.h"
#include "repair/targets/zookeeper_server_target.h"

namespace statefsck {

std::unique_ptr<Target> LockTarget(const Store& store) {
  switch (store.address.kind()) {
    case StoreAddress::LEVELDB:
      return std::make_unique<LevelDbTarget>(store.address.location());
    case StoreAddress::ZOOKEEPER_FILES:
      return std::make_unique<ZooKeeperFilesTarget>(store);
    case StoreAddress::ZOOKEEPER_SERVER:
      return std::make_unique<ZooKeeperServerTarget>(store);
    case StoreAddress::HDFS:
      return std::make_unique<HdfsTarget>(store);
    default:
      return std::make_unique<DirectoryTarget>(store.address.location());
  }
}

}  // namespace statefsck
