#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/byte_reader.h"
#include "formats/path.h"

// Jute, the encoding of ZooKeeper's files and requests.
namespace statefsck::zookeeper {

// The default of jute.maxbuffer: the maximum size of a request or reply, in bytes.
inline constexpr int64_t kDefaultMaxBuffer = 0xfffff;

// The size of a reply excluding znode data or child names, and the encoded size of one child name.
inline constexpr int64_t kReplyOverhead = 88;
inline int64_t GetListingEntrySize(std::string_view child) {
  return 4 + std::ssize(GetBaseName(child));
}

// A length of -1 is null, which differs from empty.
std::optional<std::string_view> ReadBuffer(ByteReader& in);
void AppendBuffer(std::string& out, std::optional<std::string_view> bytes);

}  // namespace statefsck::zookeeper
