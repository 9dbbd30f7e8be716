// All but zstd use the framing of their Java library:
//   lz4     "LZ4Block", a method byte, then little-endian stored size, plain size and checksum
//   lzf     "ZV", a type byte, the stored size and, if compressed, the plain size
//   snappy  a header of 16 bytes, then blocks that each follow their size
#include "formats/spark/codec.h"

#include <lz4.h>
#include <lzf.h>
#include <xxhash.h>
#include <zstd.h>

#include <memory>

#include "formats/byte_reader.h"
#include "formats/compression.h"

namespace statefsck::spark {
namespace {

constexpr size_t kMaxDecompressedSize = size_t{64} << 20;
constexpr std::string_view kLz4Magic = "LZ4Block";
constexpr std::string_view kLzfMagic = "ZV";

bool AppendLz4Block(ByteReader& in, std::string& out) {
  constexpr uint32_t kSeed = 0x9747b28c;
  if (in.Take(kLz4Magic.size()) != kLz4Magic) return false;
  const auto token = in.Read<uint8_t>();
  const auto stored_size = ReadLittleEndian<uint32_t>(in);
  const auto size = ReadLittleEndian<uint32_t>(in);
  const auto checksum = ReadLittleEndian<uint32_t>(in);
  const std::string_view stored = in.Take(stored_size);
  if (!in.IsOk() || size > 1U << (10 + (token & 0xf))) return false;
  std::string decompressed(stored);
  if (token >> 4 == 2) {
    decompressed.resize(size);
    if (LZ4_decompress_safe(stored.data(), decompressed.data(), static_cast<int>(stored.size()),
                            static_cast<int>(size)) != static_cast<int>(size)) {
      return false;
    }
  } else if (token >> 4 != 1 || size != stored_size) {
    return false;
  }
  if ((XXH32(decompressed.data(), decompressed.size(), kSeed) & 0x0fffffff) != checksum)
    return false;
  out += decompressed;
  return true;
}

bool AppendLzfChunk(ByteReader& in, std::string& out) {
  if (in.Take(kLzfMagic.size()) != kLzfMagic) return false;
  const bool compressed = in.Read<uint8_t>() != 0;
  const auto stored_size = in.Read<uint16_t>();
  std::string decompressed(compressed ? in.Read<uint16_t>() : 0, '\0');
  const std::string_view stored = in.Take(stored_size);
  if (stored.empty() ||
      (compressed && lzf_decompress(stored.data(), stored.size(), decompressed.data(),
                                    decompressed.size()) != decompressed.size())) {
    return false;
  }
  out += compressed ? decompressed : stored;
  return true;
}

bool AppendSnappyBlock(ByteReader& in, std::string& out) {
  if (in.GetOffset() == 0) in.Take(kSnappyJavaHeaderSize);
  std::string decompressed;
  if (!AppendSnappyOutput(in.Take(in.Read<uint32_t>()), kMaxDecompressedSize, decompressed))
    return false;
  out += decompressed;
  return true;
}

std::string DecompressZstd(std::string_view bytes) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                     ZSTD_freeDCtx);
  ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
  std::string out;
  std::array<char, 1 << 14> chunk;
  for (size_t size_hint = 1; size_hint != 0;) {
    ZSTD_outBuffer buffer{chunk.data(), chunk.size(), 0};
    size_hint = ZSTD_decompressStream(context.get(), &buffer, &in);
    out.append(chunk.data(), buffer.pos);
    RequireWithinLimit(out.size(), kMaxDecompressedSize);
    if (ZSTD_isError(size_hint) != 0 || (buffer.pos == 0 && in.pos == in.size)) break;
  }
  return out;
}

}  // namespace

Codec DetectCodec(std::string_view bytes) {
  if (bytes.starts_with(kLz4Magic)) return Codec::kLz4;
  if (bytes.starts_with(kLzfMagic)) return Codec::kLzf;
  if (IsSnappyJava(bytes)) return Codec::kSnappy;
  return bytes.starts_with("\x28\xb5\x2f\xfd") ? Codec::kZstd : Codec::kNone;
}

std::string DecompressRecord(std::string_view bytes) {
  const Codec codec = DetectCodec(bytes);
  if (codec == Codec::kNone) return std::string(bytes);
  if (codec == Codec::kZstd) return DecompressZstd(bytes);
  const auto append = codec == Codec::kLz4   ? AppendLz4Block
                      : codec == Codec::kLzf ? AppendLzfChunk
                                             : AppendSnappyBlock;
  std::string out;
  for (ByteReader in(bytes); in.GetRemaining() > 0 && append(in, out);) {
    RequireWithinLimit(out.size(), kMaxDecompressedSize);
  }
  return out;
}

}  // namespace statefsck::spark
