#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "formats/byte_reader.h"

// Encodings shared by LevelDB's file formats. The library reads a valid database; these parsers
// diagnose corrupt files and read past the corruption, which the library cannot do.
namespace statefsck::ldb {

// A put or deletion of one key. The write with the highest `sequence` takes effect.
struct KeyWrite {
  std::string_view key;
  uint64_t sequence;
  std::optional<std::string_view> value;  // Unset for a deletion.
};
using KeyWriteCallback = std::function<void(const KeyWrite&)>;

// The corruption found while reading a file.
struct FileDamage {
  size_t corrected_bits = 0;
  size_t lost_bytes = 0;
  bool cut = false;  // The file is truncated, so the number of missing bytes is unknown.

  bool LosesData() const { return lost_bytes > 0 || cut; }
  bool IsDamaged() const { return LosesData() || corrected_bits > 0; }
};

inline uint64_t ReadVarint(ByteReader& in) {
  uint64_t value = 0;
  for (int shift = 0; shift < 64; shift += 7) {
    const auto byte = in.Read<uint8_t>();
    value |= uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80) return value;
  }
  in.Fail();
  return 0;
}

inline std::string_view ReadSlice(ByteReader& in) { return in.Take(ReadVarint(in)); }

// A stored CRC is masked (rotated and offset), because a CRC over embedded CRCs is weak.
inline constexpr uint32_t kCrcOffset = 0xa282ead8;
constexpr uint32_t MaskCrc(uint32_t crc) { return std::rotr(crc, 15) + kCrcOffset; }
constexpr uint32_t UnmaskCrc(uint32_t stored) { return std::rotl(stored - kCrcOffset, 15); }

// Returns whether a single-bit error in `bytes` or in the masked CRC `stored` explains their
// mismatch, and if so corrects `bytes`.
bool CorrectCrcBitError(std::string& bytes, uint32_t stored);

}  // namespace statefsck::ldb
