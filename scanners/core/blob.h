#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <string_view>

namespace statefsck {

// The read-only bytes of a file, which may be far larger than the memory budget.
class Blob {
 public:
  explicit Blob(std::string bytes) : owned_(std::move(bytes)), bytes_(owned_) {}
  // Borrows `bytes`, and keeps their `owner` alive.
  Blob(std::string_view bytes, std::shared_ptr<const void> owner)
      : bytes_(bytes), owner_(std::move(owner)) {}
  Blob(const Blob&) = delete;
  Blob& operator=(const Blob&) = delete;
  ~Blob();

  // Throws, naming the path, if `file` is not an open regular file.
  static std::shared_ptr<const Blob> Map(int file, const std::string& path);

  std::string_view GetBytes() const { return bytes_; }

  static constexpr size_t kMaxResidentBytes = size_t{8} << 20;

  // Records that `count` more bytes were read. A mapping releases its pages after every
  // kMaxResidentBytes; they are faulted in from the page cache on the next access.
  void MarkConsumed(size_t count) const;
  // Releases the resident pages immediately.
  void Release() const;

 private:
  std::string owned_;
  std::string_view bytes_;
  std::shared_ptr<const void> owner_;
  bool mapped_ = false;
  mutable std::atomic<size_t> consumed_size_ = 0;
};

}  // namespace statefsck
