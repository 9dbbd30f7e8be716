#include "formats/compression.h"

#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <snappy.h>

#include <memory>
#include <stdexcept>
#include <vector>

#include "formats/byte_reader.h"

namespace statefsck {

void RequireWithinLimit(size_t size, size_t max_size) {
  if (size > max_size)
    throw std::length_error(fmt::format("unpacks to more than {} MiB", max_size >> 20));
}

bool DecompressGzip(std::string_view bytes, const Sink& sink) {
  const auto state = std::make_unique<inflate_state>();
  std::vector<uint8_t> chunk(size_t{256} << 10);
  // A gzip file may contain several concatenated streams.
  while (IsGzip(bytes)) {
    isal_inflate_init(state.get());
    state->crc_flag = ISAL_GZIP;
    while (state->block_state != ISAL_BLOCK_FINISH) {
      const auto input_size = static_cast<uint32_t>(std::min<size_t>(bytes.size(), INT32_MAX));
      state->next_in = reinterpret_cast<uint8_t*>(const_cast<char*>(bytes.data()));
      state->avail_in = input_size;
      state->next_out = chunk.data();
      state->avail_out = static_cast<uint32_t>(chunk.size());
      if (isal_inflate(state.get()) != ISAL_DECOMP_OK) return false;
      bytes.remove_prefix(input_size - state->avail_in);
      sink({reinterpret_cast<const char*>(chunk.data()), chunk.size() - state->avail_out});
      if (bytes.empty() && state->avail_out > 0 && state->block_state != ISAL_BLOCK_FINISH)
        return false;
    }
  }
  return true;
}

bool AppendSnappyOutput(std::string_view block, size_t max_size, std::string& out) {
  // No valid block exceeds this ratio, so a corrupt length is rejected before allocation.
  constexpr size_t kMaxCompressionRatio = 32;
  size_t size = 0;
  if (!snappy::GetUncompressedLength(block.data(), block.size(), &size) ||
      size > block.size() * kMaxCompressionRatio) {
    return false;
  }
  RequireWithinLimit(out.size() + size, max_size);
  out.resize(out.size() + size);
  return snappy::RawUncompress(block.data(), block.size(), out.data() + out.size() - size);
}

bool DecompressSnappyJava(std::string_view bytes, const Sink& sink) {
  ByteReader in(bytes);
  in.Take(kSnappyJavaHeaderSize);
  for (std::string block; in.IsOk() && in.GetRemaining() > 0; block.clear()) {
    if (!AppendSnappyOutput(in.Take(in.Read<uint32_t>()), SIZE_MAX, block)) in.Fail();
    sink(block);
  }
  return in.IsOk();
}

}  // namespace statefsck
