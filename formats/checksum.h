#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The checksums used in the daemons' files. Pass a previous result as `initial` to continue it.
namespace statefsck {

uint32_t ComputeAdler32(std::string_view bytes, uint32_t initial = 1);
uint32_t ComputeCrc32(std::string_view bytes, uint32_t initial = 0);
uint32_t ComputeCrc32c(std::string_view bytes, uint32_t initial = 0);

enum class Polynomial : uint32_t { kCrc32 = 0xedb88320, kCrc32c = 0x82f63b78 };

// Returns whether a single-bit error in `bytes` or in `stored` explains `stored != computed`, and
// if so corrects `bytes`. The false positive rate is the bit count of `bytes` / 2^32.
bool CorrectCrcBitError(std::string& bytes, uint32_t stored, uint32_t computed,
                        Polynomial polynomial);

}  // namespace statefsck
