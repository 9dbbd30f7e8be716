#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/hdfs/transfer.pb.h"

namespace statefsck::hdfs {

// Encodes a DataNode request for all of `block`. The connection is reusable after the reply.
std::string EncodeBlockRequest(const pb::Block& block);

// Returns exactly the next `count` bytes, or an empty view.
using Stream = std::function<std::string_view(size_t count)>;

// Returns the block if `reply` contains all `length` bytes and every checksum matches. Otherwise
// returns nullopt, and the stream is unusable.
std::optional<std::string> DecodeBlock(const Stream& reply, uint64_t length);

}  // namespace statefsck::hdfs
