#pragma once

#include <map>
#include <optional>
#include <vector>

#include "formats/hdfs/transfer.pb.h"

namespace statefsck::hdfs {

struct BlockRead {
  pb::Block block;
  std::optional<std::string> bytes;
};

// Reads blocks directly from the DataNodes, keyed by transfer address, which loads them far less
// than WebHDFS. `bytes` stays unset unless the block is complete and verified; that does not imply
// that the block is lost.
void ReadBlocks(const std::map<std::string, std::vector<BlockRead*>>& by_datanode);

}  // namespace statefsck::hdfs
