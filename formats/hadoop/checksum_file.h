#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// The ".NAME.crc" sidecar that Hadoop's local file system writes for NAME: "crc\0", the chunk size,
// and a CRC-32 for each chunk.
namespace statefsck {

enum class Checksum : uint8_t {
  kUnchecked,  // No sidecar, or one with a wrong header, which Hadoop ignores.
  kMatches,
  kLongerThanData,  // Hadoop accepts the data, but the sidecar has extra checksums.
  kFails,           // Hadoop throws.
};

// Convert from a data file's path to its sidecar's, and from a sidecar's name to its data file's.
std::string GetSidecarPath(std::string_view path);
std::optional<std::string_view> ParseSidecarName(std::string_view name);

Checksum VerifySidecar(std::string_view data, std::string_view sidecar);
std::string MakeSidecar(std::string_view data);

// Returns the original data if a single-bit error in `data` or `sidecar` explains the mismatch. At
// this chunk size, CRC-32 distinguishes each single-bit error from all other 1- and 2-bit errors.
std::optional<std::string> CorrectFlippedBit(std::string_view data, std::string_view sidecar);

}  // namespace statefsck
