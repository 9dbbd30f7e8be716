// A first byte of -112 or more is the value itself. A lower one encodes the sign and the number of
// big-endian bytes that follow; a negative value is stored as its complement.
#include "formats/yarn/writable.h"

#include <bit>
#include <utility>

namespace statefsck::yarn {

constexpr int kPositiveMarker = -112;
constexpr int kNegativeMarker = -120;

int64_t ReadVLong(ByteReader& in) {
  const auto first = in.Read<int8_t>();
  if (first >= kPositiveMarker) return first;
  const bool negative = first < kNegativeMarker;
  uint64_t value = 0;
  for (const char byte : in.Take((negative ? kNegativeMarker : kPositiveMarker) - first)) {
    value = value << 8 | static_cast<uint8_t>(byte);
  }
  return static_cast<int64_t>(negative ? ~value : value);
}

int32_t ReadVInt(ByteReader& in) {
  const int64_t value = ReadVLong(in);
  if (!std::in_range<int32_t>(value)) in.Fail();
  return static_cast<int32_t>(value);
}

void AppendVLong(std::string& out, int64_t value) {
  if (value >= kPositiveMarker && value <= INT8_MAX) {
    out.push_back(static_cast<char>(value));
    return;
  }
  const auto magnitude = static_cast<uint64_t>(value < 0 ? ~value : value);
  const int size = (static_cast<int>(std::bit_width(magnitude)) + 7) / 8;
  out.push_back(static_cast<char>((value < 0 ? kNegativeMarker : kPositiveMarker) - size));
  for (int i = size - 1; i >= 0; --i) out.push_back(static_cast<char>(magnitude >> (8 * i)));
}

}  // namespace statefsck::yarn
