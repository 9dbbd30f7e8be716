#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "scanners/core/blob.h"

namespace statefsck {

// Memory for the decompressed content of one file, as a sequence of contiguous items. Pages of
// zeros, of which ZooKeeper's preallocated logs have many, are never made resident.
class DecompressionBuffer {
 public:
  DecompressionBuffer(std::string path, size_t compressed_size);
  DecompressionBuffer(const DecompressionBuffer&) = delete;
  DecompressionBuffer& operator=(const DecompressionBuffer&) = delete;
  ~DecompressionBuffer();

  // These throw an Error that names `path` if the content exceeds 4 GiB, or its resident memory
  // exceeds the limit for `compressed_size`.
  void AppendBytes(std::string_view bytes);
  void RequireCapacity(size_t byte_count) const;
  // Counts memory that the caller allocates elsewhere for this file's content.
  void ChargeMemory(size_t byte_count);

  // Returns the bytes appended since the previous call. They stay valid as long as the buffer.
  std::string_view FinishItem();

 private:
  // Moves the unfinished item, if necessary, so that `byte_count` more bytes fit after it.
  void ReserveSpace(size_t byte_count);

  std::string path_;
  size_t max_resident_size_;
  size_t resident_size_ = 0;
  size_t total_size_ = 0;
  std::vector<std::span<char>> mappings_;
  size_t item_offset_ = 0;  // In the last mapping.
  size_t item_size_ = 0;
};

// Returns the content of `blob` if it is compressed with gzip or snappy-java, and otherwise `blob`.
// Returns null if the stream is corrupt. Throws as DecompressionBuffer does.
std::shared_ptr<const Blob> DecompressBlob(std::shared_ptr<const Blob> blob,
                                           const std::string& path);

}  // namespace statefsck
