#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <string_view>
#include <vector>

namespace statefsck {

// For a large array that is about to be filled: huge pages reduce the kernel's allocation cost.
void PreferHugePages(void* start, size_t size);

// Memory that is freed all at once. Each thread allocates from it through its own Arena. Chunks of
// 2 MiB or more use huge pages.
class ArenaPool {
 public:
  // Returns `size` bytes, aligned for any type.
  char* AllocateBytes(size_t size);

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<void, void (*)(void*)>> chunks_;
  size_t allocated_size_ = 0;
  char* next_ = nullptr;
  size_t remaining_size_ = 0;
};

// Not thread-safe. Allocations are valid for the lifetime of the pool.
class Arena {
 public:
  explicit Arena(ArenaPool& pool) : pool_(&pool) {}

  // Copies `bytes` into the arena. The result's data() is non-null even if it is empty.
  std::string_view Keep(std::string_view bytes) {
    if (bytes.empty()) return "";
    char* destination = Allocate(bytes.size(), 1);
    std::ranges::copy(bytes, destination);
    return {destination, bytes.size()};
  }

  template <typename Item, typename... Arguments>
    requires std::is_trivially_destructible_v<Item>
  Item* CreateObject(Arguments&&... arguments) {
    return new (Allocate(sizeof(Item), alignof(Item))) Item(std::forward<Arguments>(arguments)...);
  }

 private:
  static constexpr size_t kBlockSize = size_t{32} << 10;

  char* Allocate(size_t size, size_t alignment) {
    if (std::align(alignment, size, next_, remaining_size_) == nullptr) {
      if (size > kBlockSize / 8) return pool_->AllocateBytes(size);
      next_ = pool_->AllocateBytes(remaining_size_ = kBlockSize);
    }
    char* start = static_cast<char*>(next_);
    next_ = start + size;
    remaining_size_ -= size;
    return start;
  }

  ArenaPool* pool_;
  void* next_ = nullptr;
  size_t remaining_size_ = 0;
};

}  // namespace statefsck
