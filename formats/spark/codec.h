#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// The compression codecs that Spark 4 may apply to a record.
namespace statefsck::spark {

enum class Codec : uint8_t { kNone, kLz4, kLzf, kSnappy, kZstd };
inline constexpr std::array<std::string_view, 5> kCodecNames = {"none", "lz4", "lzf", "snappy",
                                                                "zstd"};

inline std::string_view ToString(Codec codec) { return kCodecNames.at(static_cast<size_t>(codec)); }

Codec DetectCodec(std::string_view bytes);

// Returns the output up to the first corruption, because the Master also decompresses only the
// bytes that it needs. Throws std::length_error if the output exceeds 64 MiB.
std::string DecompressRecord(std::string_view bytes);

}  // namespace statefsck::spark
