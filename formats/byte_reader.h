#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace statefsck {

// Reads big-endian values, like Java's DataInput. A read past the end returns zero or an empty view
// and fails the reader permanently, so a decoder may check IsOk() once, at the end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : bytes_(bytes) {}

  std::string_view Take(size_t count) {
    if (!ok_ || count > GetRemaining()) {
      ok_ = false;
      return {};
    }
    offset_ += count;
    return bytes_.substr(offset_ - count, count);
  }

  template <typename Integer>
  Integer Read() {
    uint64_t value = 0;
    for (const char byte : Take(sizeof(Integer))) value = value << 8 | static_cast<uint8_t>(byte);
    return static_cast<Integer>(value);
  }

  void Fail() { ok_ = false; }
  bool IsOk() const { return ok_; }
  // After a failure, returns the offset of the value that could not be read.
  size_t GetOffset() const { return offset_; }
  size_t GetRemaining() const { return bytes_.size() - offset_; }

 private:
  std::string_view bytes_;
  size_t offset_ = 0;
  bool ok_ = true;
};

template <typename Integer>
Integer ReadLittleEndian(ByteReader& in) {
  uint64_t value = 0;
  int shift = 0;
  for (const char byte : in.Take(sizeof(Integer))) {
    value |= uint64_t{static_cast<uint8_t>(byte)} << shift;
    shift += 8;
  }
  return static_cast<Integer>(value);
}

template <typename Integer>
void AppendBigEndian(std::string& out, Integer value) {
  for (int shift = 8 * (sizeof(Integer) - 1); shift >= 0; shift -= 8) {
    out.push_back(static_cast<char>(static_cast<std::make_unsigned_t<Integer>>(value) >> shift));
  }
}

}  // namespace statefsck
