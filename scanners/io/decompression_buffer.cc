#include "scanners/io/decompression_buffer.h"

#include <sys/mman.h>

#include <cstring>
#include <utility>

#include "formats/compression.h"
#include "formats/text.h"
#include "scanners/core/error.h"

namespace statefsck {
namespace {

constexpr size_t kMaxDecompressedSize = size_t{4} << 30;
constexpr size_t kMinResidentLimit = size_t{256} << 20;
constexpr size_t kMaxCompressionRatio = 200;
constexpr size_t kPageSize = 4096;

// Copies `bytes` to zero-filled memory at `destination`, except the pages that would stay zero.
// Returns the number of bytes copied.
size_t CopyNonZeroPages(std::string_view bytes, char* destination) {
  size_t copied_size = 0;
  while (!bytes.empty()) {
    const std::string_view page =
        bytes.substr(0, kPageSize - reinterpret_cast<uintptr_t>(destination) % kPageSize);
    if (page[0] != 0 || std::memcmp(page.data(), page.data() + 1, page.size() - 1) != 0) {
      std::ranges::copy(page, destination);
      copied_size += page.size();
    }
    destination += page.size();
    bytes.remove_prefix(page.size());
  }
  return copied_size;
}

}  // namespace

DecompressionBuffer::DecompressionBuffer(std::string path, size_t compressed_size)
    : path_(std::move(path)),
      max_resident_size_(std::max(kMinResidentLimit, kMaxCompressionRatio * compressed_size)) {}

DecompressionBuffer::~DecompressionBuffer() {
  for (const std::span<char> mapping : mappings_) munmap(mapping.data(), mapping.size());
}

void DecompressionBuffer::RequireCapacity(size_t byte_count) const {
  if (byte_count > kMaxDecompressedSize - total_size_)
    throw Error("{} unpacks to more than {}; unpack it first", path_,
                FormatByteSize(kMaxDecompressedSize));
}

void DecompressionBuffer::ChargeMemory(size_t byte_count) {
  resident_size_ += byte_count;
  if (resident_size_ > max_resident_size_)
    throw Error("{} unpacks to more than {} times its size; if it is a real store, unpack it first",
                path_, kMaxCompressionRatio);
}

void DecompressionBuffer::ReserveSpace(size_t byte_count) {
  constexpr size_t kGranularity = size_t{4} << 20;
  const size_t required_size = item_size_ + byte_count;
  if (!mappings_.empty() && item_offset_ + required_size <= mappings_.back().size()) return;
  const size_t size = ((required_size + required_size / 4) / kGranularity + 1) * kGranularity;
  const bool is_only_item = !mappings_.empty() && item_offset_ == 0;
  mappings_.reserve(mappings_.size() + 1);
  void* address =
      is_only_item ? mremap(mappings_.back().data(), mappings_.back().size(), size, MREMAP_MAYMOVE)
                   : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address == MAP_FAILED) throw std::bad_alloc();
  const std::span mapping(static_cast<char*>(address), size);
  if (is_only_item) {
    mappings_.back() = mapping;
    return;
  }
  if (item_size_ > 0)
    CopyNonZeroPages({mappings_.back().data() + item_offset_, item_size_}, mapping.data());
  mappings_.push_back(mapping);
  item_offset_ = 0;
}

void DecompressionBuffer::AppendBytes(std::string_view bytes) {
  RequireCapacity(bytes.size());
  ReserveSpace(bytes.size());
  ChargeMemory(CopyNonZeroPages(bytes, mappings_.back().data() + item_offset_ + item_size_));
  item_size_ += bytes.size();
  total_size_ += bytes.size();
}

std::string_view DecompressionBuffer::FinishItem() {
  if (item_size_ == 0) return "";
  const std::string_view item(mappings_.back().data() + item_offset_, item_size_);
  item_offset_ += std::exchange(item_size_, 0);
  return item;
}

std::shared_ptr<const Blob> DecompressBlob(std::shared_ptr<const Blob> blob,
                                           const std::string& path) {
  const std::string_view bytes = blob->GetBytes();
  if (!IsGzip(bytes) && !IsSnappyJava(bytes)) return blob;
  const auto buffer = std::make_shared<DecompressionBuffer>(path, bytes.size());
  const bool is_valid = (IsGzip(bytes) ? DecompressGzip : DecompressSnappyJava)(
      bytes, [&](std::string_view chunk) { buffer->AppendBytes(chunk); });
  return is_valid ? std::make_shared<Blob>(buffer->FinishItem(), buffer) : nullptr;
}

}  // namespace statefsck
