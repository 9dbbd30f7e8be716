#include "formats/checksum.h"

#include <isa-l/crc.h>
#include <libdeflate.h>

#include <bit>

namespace statefsck {

// libdeflate returns the initial checksum value if the buffer pointer is null.
uint32_t ComputeAdler32(std::string_view bytes, uint32_t initial) {
  return bytes.empty() ? initial : libdeflate_adler32(initial, bytes.data(), bytes.size());
}

uint32_t ComputeCrc32(std::string_view bytes, uint32_t initial) {
  return bytes.empty() ? initial : libdeflate_crc32(initial, bytes.data(), bytes.size());
}

uint32_t ComputeCrc32c(std::string_view bytes, uint32_t initial) {
  auto* data = reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data()));
  return ~crc32_iscsi(data, static_cast<int>(bytes.size()), ~initial);
}

// A CRC is linear, so a bit flip's effect on it depends only on the bit's distance from the end.
bool CorrectCrcBitError(std::string& bytes, uint32_t stored, uint32_t computed,
                        Polynomial polynomial) {
  const uint32_t difference = stored ^ computed;
  if (std::has_single_bit(difference)) return true;
  uint32_t syndrome = 1;
  for (size_t bit = bytes.size() * 8; bit-- > 0;) {
    syndrome = (syndrome >> 1) ^ ((syndrome & 1) != 0 ? static_cast<uint32_t>(polynomial) : 0);
    if (syndrome != difference) continue;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ (1 << bit % 8));
    return true;
  }
  return false;
}

}  // namespace statefsck
