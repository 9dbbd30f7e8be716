#include "scanners/core/blob.h"

#include <sys/mman.h>
#include <sys/stat.h>

#include "scanners/core/error.h"

namespace statefsck {

std::shared_ptr<const Blob> Blob::Map(int file, const std::string& path) {
  struct stat status{};
  if (file < 0 || fstat(file, &status) != 0)
    throw Error("cannot read {}: {}", path, GetErrnoMessage());
  if (!S_ISREG(status.st_mode)) throw Error("cannot read {}: it is not a regular file", path);
  auto blob = std::make_shared<Blob>("");
  if (status.st_size == 0) return blob;
  void* address = mmap(nullptr, status.st_size, PROT_READ, MAP_SHARED, file, 0);
  if (address == MAP_FAILED) throw Error("cannot read {}: {}", path, GetErrnoMessage());
  blob->bytes_ = {static_cast<const char*>(address), static_cast<size_t>(status.st_size)};
  blob->mapped_ = true;
  return blob;
}

Blob::~Blob() {
  if (mapped_) munmap(const_cast<char*>(bytes_.data()), bytes_.size());
}

void Blob::MarkConsumed(size_t count) const {
  if (!mapped_ || consumed_size_.fetch_add(count) + count < kMaxResidentBytes) return;
  consumed_size_ = 0;
  Release();
}

void Blob::Release() const {
  if (mapped_) madvise(const_cast<char*>(bytes_.data()), bytes_.size(), MADV_DONTNEED);
}

}  // namespace statefsck
