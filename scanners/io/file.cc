#include "scanners/io/file.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/xattr.h>

#include "formats/text.h"
#include "scanners/core/error.h"

namespace statefsck {
namespace {

constexpr size_t kReadSize = size_t{64} << 10;  // Also the maximum size of extended attributes.

void CopyFileStatus(const struct stat& status, Metadata& metadata) {
  metadata.set_uid(status.st_uid);
  metadata.set_gid(status.st_gid);
  metadata.set_mode(status.st_mode);
  metadata.set_modified_ns(status.st_mtim.tv_sec * 1'000'000'000 + status.st_mtim.tv_nsec);
  if (status.st_rdev != 0) metadata.set_device(status.st_rdev);
}

bool ReadAttributes(int file, Metadata& metadata) {
  ssize_t names_size = flistxattr(file, nullptr, 0);
  if (names_size <= 0) return names_size == 0 || errno == ENOTSUP;
  std::string names(kReadSize, '\0');
  names_size = flistxattr(file, names.data(), names.size());
  if (names_size < 0) return false;
  names.resize(names_size);
  std::string value(kReadSize, '\0');
  for (std::string_view rest = names; !rest.empty();) {
    const std::string name(ConsumeUntil(rest, '\0'));
    const ssize_t size = fgetxattr(file, name.c_str(), value.data(), value.size());
    if (size < 0 && errno == ENODATA) continue;
    if (size < 0) return false;
    Metadata::Attribute& attribute = *metadata.add_attributes();
    attribute.set_name(name);
    attribute.set_value(value.data(), size);
  }
  return true;
}

}  // namespace

std::string ToLocalPath(std::string_view location) {
  if (Consume(location, "file:") && location.starts_with("///")) location.remove_prefix(2);
  return std::string(location);
}

Descriptor OpenNamedDirectory(const std::string& path) {
  Descriptor directory(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory || faccessat(*directory, ".", X_OK, AT_EACCESS) != 0) {
    throw Error("cannot open {}: {}", path, GetErrnoMessage());
  }
  return directory;
}

std::string ReadNamedFile(const std::string& path, size_t limit) {
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  const bool is_device =
      file && fstat(*file, &status) == 0 && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode));
  if (is_device && isatty(*file) == 0 && status.st_rdev != makedev(1, 3))  // That is /dev/null.
    throw Error("cannot read {}: it is a device", path);
  std::string bytes;
  std::string buffer;
  // A pipe, such as the shell's <(...), can return a short read before EOF.
  while (file) {
    const std::optional<std::string_view> part = ReadToEnd(*file, buffer, limit - bytes.size());
    if (!part) break;
    if (part->empty()) return bytes;
    bytes += *part;
  }
  throw Error("cannot read {}: {}", path, GetErrnoMessage());
}

std::string ReadTextFile(const std::string& path, size_t limit) {
  auto text = DecodeText(ReadNamedFile(path, limit));
  if (!text) throw Error("{} is not valid UTF-16 at byte {}", path, text.error());
  return std::move(*text);
}

bool PathExists(const std::string& path) {
  if (access(path.c_str(), F_OK) == 0) return true;
  if (errno != ENOENT && errno != ENOTDIR)
    throw Error("cannot access {}: {}", path, GetErrnoMessage());
  return false;
}

Descriptor OpenDirectoryBelow(int root, std::string_view path) {
  Descriptor directory;
  do {
    const std::string name(path.empty() ? "." : ConsumeUntil(path, '/'));
    if (name == "..") {
      errno = EINVAL;
      return Descriptor();
    }
    directory =
        Descriptor(openat(directory ? *directory : root, name.c_str(), kOpenToRead | O_DIRECTORY));
  } while (directory && !path.empty());
  return directory;
}

// Uses getdents64 directly: opendir() would add a stat and a large allocation per directory.
bool ListDirectory(int directory, std::vector<Child>& children) {
  alignas(dirent64) char buffer[32 << 10];
  while (true) {
    const long size = syscall(SYS_getdents64, directory, buffer, sizeof buffer);
    if (size <= 0) return size == 0;
    for (long offset = 0; offset < size;) {
      const auto* item = reinterpret_cast<const dirent64*>(buffer + offset);
      offset += item->d_reclen;
      const std::string_view name = item->d_name;
      if (name == "." || name == "..") continue;
      struct stat status{};
      status.st_mode = DTTOIF(item->d_type);
      if (item->d_type == DT_UNKNOWN &&
          fstatat(directory, item->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) {
        return false;
      }
      children.push_back({std::string(name), ToNodeType(status.st_mode)});
    }
  }
}

bool ReadMetadata(int file, Metadata& metadata) {
  struct stat status{};
  if (fstat(file, &status) != 0) return false;
  CopyFileStatus(status, metadata);
  return ReadAttributes(file, metadata);
}

bool ReadMetadata(int directory, const std::string& name, Metadata& metadata) {
  struct stat status{};
  if (fstatat(directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
  CopyFileStatus(status, metadata);
  if (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)) {
    const Descriptor file(openat(directory, name.c_str(), kOpenToRead));
    return file && ReadAttributes(*file, metadata);
  }
  return true;
}

// A regular file returns a short read only at EOF, so most files take one read() call.
std::optional<std::string_view> ReadToEnd(int file, std::string& buffer, size_t limit) {
  if (buffer.size() < kReadSize) buffer.resize(kReadSize);
  size_t size = 0;
  while (true) {
    const ssize_t count = read(file, buffer.data() + size, buffer.size() - size);
    if (count < 0) return std::nullopt;
    size += count;
    if (size < buffer.size() && size <= limit) return std::string_view(buffer.data(), size);
    struct stat status{};
    if (fstat(file, &status) != 0) return std::nullopt;
    if (std::max<size_t>(size, status.st_size) > limit) {
      errno = EFBIG;
      return std::nullopt;
    }
    buffer.resize(std::max<size_t>(status.st_size + 1, size + size / 2));
  }
}

NodeType ToNodeType(uint32_t mode) {
  if (S_ISREG(mode)) return NODE_FILE;
  if (S_ISDIR(mode)) return NODE_DIRECTORY;
  return S_ISLNK(mode) ? NODE_LINK : NODE_SPECIAL;
}

}  // namespace statefsck
