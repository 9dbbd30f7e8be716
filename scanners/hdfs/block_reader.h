#pragma once

#include "scanners/hdfs/listing.h"

namespace statefsck::hdfs {

// The state of the NameNode and its DataNodes, as reported through JMX.
struct ClusterState {
  explicit ClusterState(Client& client);

  bool safe_mode = false;
  // The reason that an apparently lost block may still have a valid replica; empty if none.
  std::string uncertainty;
};

// Sets the data or the fault of each file in `nodes`. With `quick`, files whose blocks all have a
// location are not read.
void ReadFiles(Client& client, Nodes& nodes, bool quick);

}  // namespace statefsck::hdfs
