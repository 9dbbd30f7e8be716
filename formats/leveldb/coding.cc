#include "formats/leveldb/coding.h"

#include "formats/checksum.h"

namespace statefsck::ldb {

bool CorrectCrcBitError(std::string& bytes, uint32_t stored) {
  const uint32_t computed = ComputeCrc32c(bytes);
  return std::has_single_bit(MaskCrc(computed) ^ stored) ||
         statefsck::CorrectCrcBitError(bytes, UnmaskCrc(stored), computed, Polynomial::kCrc32c);
}

}  // namespace statefsck::ldb
