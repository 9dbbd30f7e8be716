#include "formats/zookeeper/jute.h"

namespace statefsck::zookeeper {

std::optional<std::string_view> ReadBuffer(ByteReader& in) {
  const auto size = in.Read<int32_t>();
  if (size == -1) return std::nullopt;
  return in.Take(size);
}

void AppendBuffer(std::string& out, std::optional<std::string_view> bytes) {
  AppendBigEndian(out, bytes ? static_cast<int32_t>(bytes->size()) : -1);
  out += bytes.value_or("");
}

}  // namespace statefsck::zookeeper
