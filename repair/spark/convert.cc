#include "repair/spark/convert.h"

#include "scanners/core/error.h"
#include "scanners/spark/layout.h"

namespace statefsck::spark {

void Convert(const Source& store, const Inventory& inventory, MemorySource& copy) {
  if (copy.GetBackend() == Backend::kLevelDb) throw Error("a Spark Master has no LevelDB store");
  const bool to_zookeeper = copy.GetBackend() == Backend::kZooKeeper;
  if (to_zookeeper) {
    for (const std::string_view path : {std::string_view(), kRecordsNode})
      copy.Add({.path = path, .type = NODE_ZNODE, .acl = store.Read(path).metadata().znode_acl()});
  }
  for (const RecordSummary& summary : inventory) {
    const Node node = store.Read(summary.path);
    // In ZOOKEEPER mode the Master does not support a compression codec.
    const bool needs_decompression = to_zookeeper && store.GetBackend() != Backend::kZooKeeper;
    const std::string bytes = needs_decompression ? DecompressRecord(node.data()) : node.data();
    copy.Add({.path = JoinPath(GetRecordsParent(copy), GetBaseName(summary.path)),
              .type = to_zookeeper ? NODE_ZNODE : NODE_FILE,
              .data = bytes,
              .acl = node.metadata().znode_acl()});
  }
}

}  // namespace statefsck::spark
