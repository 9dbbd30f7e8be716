#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "formats/zookeeper/tree.h"

namespace statefsck::zookeeper {

inline constexpr std::string_view kSnapshotMagic = "ZKSN";

struct SnapshotSummary {
  bool complete = false;  // The znodes parse up to the end marker.
  bool sealed = false;    // Complete, and every checksum matches: a server would load it.
  bool has_oversized_length = false;  // Parsing failed at a path or data length of 128 MiB or more.
  int64_t max_observed_zxid = 0;      // The maximum zxid in any znode or trailer.
  int64_t digest_zxid = 0;  // The zxid at which `digest` was computed; 0 if there is none.
  uint64_t digest = 0;
  bool has_last_zxid = false;  // Only 3.9 and later write that trailer.
};

using ZnodeCallback = std::function<void(std::string_view path, const Znode&)>;

// Adds the znodes and sessions of an uncompressed snapshot to `tree`, up to the first parse error.
// `on_consumed` receives the number of bytes parsed since its last call. If `on_znode` is set, it
// receives the znodes instead of `tree`.
SnapshotSummary ParseSnapshot(std::string_view bytes, Tree& tree,
                              const std::function<void(size_t)>& on_consumed,
                              const ZnodeCallback& on_znode = nullptr);

// Writes no trailers, because only that format loads on every server, with any settings.
std::string EncodeSnapshot(const Tree& tree);

}  // namespace statefsck::zookeeper
