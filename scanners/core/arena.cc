#include "scanners/core/arena.h"

#include <sys/mman.h>

#include <cstdlib>
#include <utility>

namespace statefsck {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kMaxChunkBytes = size_t{32} << 20;

size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

}  // namespace

void PreferHugePages(void* start, size_t size) {
  if (std::align(kHugePage, kHugePage, start, size) != nullptr)
    madvise(start, size / kHugePage * kHugePage, MADV_HUGEPAGE);
}

char* ArenaPool::AllocateBytes(size_t size) {
  size = RoundUp(size, alignof(std::max_align_t));
  const std::scoped_lock lock(mutex_);
  if (size > remaining_size_) {
    const size_t chunk_size = std::max(size, std::min(allocated_size_, kMaxChunkBytes));
    const size_t unit = chunk_size < kHugePage ? alignof(std::max_align_t) : kHugePage;
    const size_t length = RoundUp(chunk_size, unit);
    void* start = std::aligned_alloc(unit, length);
    if (start == nullptr) throw std::bad_alloc();
    chunks_.emplace_back(start, std::free);
    PreferHugePages(start, length);
    allocated_size_ += remaining_size_ = length;
    next_ = static_cast<char*>(start);
  }
  remaining_size_ -= size;
  return std::exchange(next_, next_ + size);
}

}  // namespace statefsck
