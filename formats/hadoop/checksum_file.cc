#include "formats/hadoop/checksum_file.h"

#include <bit>

#include "formats/byte_reader.h"
#include "formats/checksum.h"
#include "formats/path.h"
#include "formats/text.h"

namespace statefsck {
namespace {

constexpr std::string_view kSidecarMagic{"crc\0", 4};
constexpr size_t kSidecarHeaderSize = 8;
constexpr int32_t kChunkSize = 512;
// Hadoop's reader allocates a buffer of nine chunks, whose size must fit in a positive int.
constexpr int32_t kMaxChunkSize = INT32_MAX / 9;

}  // namespace

std::string GetSidecarPath(std::string_view path) {
  return JoinPath(GetParentPath(path), "." + std::string(GetBaseName(path)) + ".crc");
}

std::optional<std::string_view> ParseSidecarName(std::string_view name) {
  if (!Consume(name, ".") || !ConsumeSuffix(name, ".crc") || name.empty() || name == "." ||
      name == "..") {
    return std::nullopt;
  }
  return name;
}

Checksum VerifySidecar(std::string_view data, std::string_view sidecar) {
  ByteReader checksums(sidecar);
  const std::string_view magic = checksums.Take(kSidecarMagic.size());
  const auto chunk = checksums.Read<int32_t>();
  if (!checksums.IsOk() || magic != kSidecarMagic) return Checksum::kUnchecked;
  if (chunk <= 0 || chunk > kMaxChunkSize) return Checksum::kFails;
  if (!data.empty() && checksums.GetRemaining() % sizeof(uint32_t) != 0) return Checksum::kFails;
  for (size_t offset = 0; offset < data.size(); offset += chunk) {
    const auto checksum = checksums.Read<uint32_t>();
    if (!checksums.IsOk() || checksum != ComputeCrc32(data.substr(offset, chunk)))
      return Checksum::kFails;
  }
  return checksums.GetRemaining() == 0 ? Checksum::kMatches : Checksum::kLongerThanData;
}

std::string MakeSidecar(std::string_view data) {
  std::string sidecar(kSidecarMagic);
  AppendBigEndian(sidecar, kChunkSize);
  for (size_t offset = 0; offset < data.size(); offset += kChunkSize) {
    AppendBigEndian(sidecar, ComputeCrc32(data.substr(offset, kChunkSize)));
  }
  return sidecar;
}

std::optional<std::string> CorrectFlippedBit(std::string_view data, std::string_view sidecar) {
  const std::string expected = MakeSidecar(data);
  if (expected.size() != sidecar.size()) return std::nullopt;
  int differing_bits = 0;
  size_t last_difference = 0;
  for (size_t i = 0; i < sidecar.size(); ++i) {
    if (expected[i] == sidecar[i]) continue;
    differing_bits += std::popcount(static_cast<uint8_t>(expected[i] ^ sidecar[i]));
    last_difference = i;
  }
  std::string corrected(data);
  if (differing_bits <= 1) return corrected;
  if (last_difference < kSidecarHeaderSize) return std::nullopt;

  const size_t index = (last_difference - kSidecarHeaderSize) / sizeof(uint32_t);
  const auto read_checksum = [&](std::string_view checksums) {
    return ByteReader(checksums.substr(kSidecarHeaderSize + index * sizeof(uint32_t)))
        .Read<uint32_t>();
  };
  std::string chunk(data.substr(index * kChunkSize, kChunkSize));
  if (!CorrectCrcBitError(chunk, read_checksum(sidecar), read_checksum(expected),
                          Polynomial::kCrc32))
    return std::nullopt;
  corrected.replace(index * kChunkSize, chunk.size(), chunk);
  return MakeSidecar(corrected) == sidecar ? std::optional(corrected) : std::nullopt;
}

}  // namespace statefsck
