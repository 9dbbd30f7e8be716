#pragma once

#include <map>

#include "scanners/core/source.h"
#include "scanners/hdfs/client.h"

// Reads names and metadata from HDFS, never file contents.
namespace statefsck::hdfs {

// Returns an absent node if `path` does not exist, and a node with a fault if the request failed.
Node ReadFileStatus(Client& client, const std::string& path);

struct Listing {
  Nodes children;  // By name.
  Node failure;    // Has a fault if the listing is incomplete.
  size_t short_page_count = 0;
};

std::vector<Listing> ListDirectories(Client& client, std::span<const std::string> paths);

// Sets the fault of `node` for a request that was denied or had no usable response.
void RecordFailure(const Reply& reply, Node& node);

}  // namespace statefsck::hdfs
