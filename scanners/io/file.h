#pragma once

#include <fcntl.h>
#include <unistd.h>

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "scanners/core/error.h"
#include "scanners/core/source.h"

// Reads local files relative to a directory descriptor, so that no link or ".." escapes it.
namespace statefsck {

// The extended attributes in which Linux stores POSIX ACLs.
inline constexpr const char* kAccessAclAttribute = "system.posix_acl_access";
inline constexpr const char* kDefaultAclAttribute = "system.posix_acl_default";

// Opens without following a link, and without waiting for a pipe's writer.
inline constexpr int kOpenToRead = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  // Preserves errno, so that a failed call can be reported after the descriptor is closed.
  ~Descriptor() {
    if (number_ < 0) return;
    const int error = errno;
    close(number_);
    errno = error;
  }

  explicit operator bool() const { return number_ >= 0; }
  int operator*() const { return number_; }

 private:
  int number_;
};

// Returns the path of a "file:" URI, and any other `location` unchanged.
std::string ToLocalPath(std::string_view location);

// Opens the user-supplied directory `path`. Throws on failure.
Descriptor OpenNamedDirectory(const std::string& path);

// Reads the whole user-supplied file `path`. Throws on failure.
std::string ReadNamedFile(const std::string& path, size_t limit = kMaxRecordSize);

// ReadNamedFile(), decoded by DecodeText(). Throws if it cannot be decoded.
std::string ReadTextFile(const std::string& path, size_t limit = kMaxRecordSize);

// Throws if it cannot be determined, as when a parent directory denies access.
bool PathExists(const std::string& path);

// These return an unset or false value, with errno set, on failure.
Descriptor OpenDirectoryBelow(int root, std::string_view path);
bool ListDirectory(int directory, std::vector<Child>& children);
bool ReadMetadata(int file, Metadata& metadata);
bool ReadMetadata(int directory, const std::string& name, Metadata& metadata);
// Reads into `buffer`, which never shrinks. Fails with EFBIG above `limit` bytes.
std::optional<std::string_view> ReadToEnd(int file, std::string& buffer,
                                          size_t limit = kMaxRecordSize);

NodeType ToNodeType(uint32_t mode);

}  // namespace statefsck
