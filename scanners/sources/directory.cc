#include "scanners/sources/directory.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <algorithm>
#include <climits>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"
#include "scanners/core/parallel.h"

namespace statefsck {
namespace {

constexpr size_t kChildrenPerBatch = 64;

// One name in a directory, together with its sidecar.
struct DirectoryEntry {
  std::string_view name;
  NodeType type = NODE_ABSENT;
  const char* file = nullptr;
  const char* sidecar = nullptr;
};

std::vector<DirectoryEntry> PairWithSidecars(const std::vector<Child>& children) {
  std::vector<DirectoryEntry> items;
  items.reserve(children.size());
  for (const Child& child : children) {
    const auto owner = ParseSidecarName(child.name);
    if (owner && child.type == NODE_FILE) {
      items.push_back({.name = *owner, .sidecar = child.name.c_str()});
    } else {
      items.push_back({.name = child.name, .type = child.type, .file = child.name.c_str()});
    }
  }
  std::ranges::sort(items, {},
                    [](const DirectoryEntry& item) { return std::pair(item.name, !item.file); });
  size_t unique_count = 0;
  for (const DirectoryEntry& item : items) {
    if (unique_count > 0 && items[unique_count - 1].name == item.name) {
      items[unique_count - 1].sidecar = item.sidecar;
    } else {
      items[unique_count++] = item;
    }
  }
  items.resize(unique_count);
  return items;
}

Fault GetFaultFromErrno() {
  if (errno == EACCES || errno == EPERM) return FAULT_DENIED;
  return errno == EFBIG || errno == ENAMETOOLONG ? FAULT_TOO_LARGE : FAULT_UNREACHABLE;
}

// Whether errno proves that the path does not exist.
bool IsNotFoundError() {
  return errno == ENOENT || errno == ENOTDIR || errno == ELOOP || errno == ENAMETOOLONG;
}

// Reads a DirectoryEntry into an Entry, which is valid until the next call.
class DirectoryEntryReader {
 public:
  explicit DirectoryEntryReader(bool with_metadata) : with_metadata_(with_metadata) {}

  Entry Read(int directory, const DirectoryEntry& item, std::string_view path) {
    Entry entry{.path = path, .type = item.type};
    if (item.type == NODE_FILE) {
      entry.data = ReadFile(directory, item.file, data_, entry);
      entry.metadata = entry_metadata_ = TakeSerializedMetadata();
    } else if (item.file && with_metadata_) {
      if (!ReadMetadata(directory, item.file, metadata_)) SetFaultFromErrno(entry);
      entry.metadata = entry_metadata_ = TakeSerializedMetadata();
    }
    if (item.sidecar) {
      entry.sidecar = ReadFile(directory, item.sidecar, sidecar_, entry);
      entry.sidecar_metadata = sidecar_metadata_ = TakeSerializedMetadata();
    }
    if (item.type == NODE_LINK) {
      data_.resize(std::max<size_t>(data_.size(), PATH_MAX));
      const ssize_t size = readlinkat(directory, item.file, data_.data(), data_.size());
      if (size < 0) SetFaultFromErrno(entry);
      entry.data = std::string_view(data_.data(), std::max<ssize_t>(size, 0));
    }
    return entry;
  }

  void SetFaultFromErrno(Entry& entry) {
    entry.fault = GetFaultFromErrno();
    entry.fault_detail = detail_ = GetErrnoMessage();
  }

 private:
  std::optional<std::string_view> ReadFile(int directory, const char* name, std::string& buffer,
                                           Entry& entry) {
    const Descriptor file(openat(directory, name, kOpenToRead));
    const auto bytes = file ? ReadToEnd(*file, buffer) : std::nullopt;
    if (!bytes) SetFaultFromErrno(entry);
    if (with_metadata_ &&
        !(file ? ReadMetadata(*file, metadata_) : ReadMetadata(directory, name, metadata_))) {
      SetFaultFromErrno(entry);
    }
    return bytes;
  }

  // Returns the serialized `metadata_`, and clears it.
  std::string TakeSerializedMetadata() {
    if (!with_metadata_) return {};
    std::string bytes = metadata_.SerializeAsString();
    metadata_.Clear();
    return bytes;
  }

  bool with_metadata_;
  Metadata metadata_;
  std::string entry_metadata_;
  std::string sidecar_metadata_;
  std::string data_;
  std::string sidecar_;
  std::string detail_;
};

class DirectoryWalker {
 public:
  DirectoryWalker(int root, bool with_metadata, const Visitor& visit)
      : visit_(visit), readers_(kMaxWorkerCount, DirectoryEntryReader(with_metadata)) {
    // For its own user the kernel has already made this check, and root passes every one.
    check_access_ = fstat(root, &owner_) == 0 && owner_.st_uid != 0 && owner_.st_uid != geteuid();
  }

  // Only the first directory above kChildrenPerBatch entries on each path is walked in parallel.
  void Visit(int worker, int parent, const DirectoryEntry& item, const std::string& path, int depth,
             bool is_parallel) {
    DirectoryEntryReader& reader = readers_[worker];
    Entry entry = reader.Read(parent, item, path);
    entry.forbidden = check_access_ && item.file && IsUnreadableByOwner(parent, item.file);
    if (item.type != NODE_DIRECTORY) return visit_(worker, entry);

    errno = ENAMETOOLONG;
    const Descriptor directory(
        depth < kMaxPathDepth ? openat(parent, item.file, kOpenToRead | O_DIRECTORY) : -1);
    std::vector<Child> children;
    if (!directory || !ListDirectory(*directory, children)) reader.SetFaultFromErrno(entry);
    entry.unwritable = directory && owner_.st_uid != 0 && IsReadOnlyToOwner(*directory);
    visit_(worker, entry);

    const std::vector<DirectoryEntry> items = PairWithSidecars(children);
    const bool starts_parallel = !is_parallel && items.size() > kChildrenPerBatch;
    const auto visit_child = [&](int child_worker, size_t i) {
      Visit(child_worker, *directory, items[i], JoinPath(path, items[i].name), depth + 1,
            is_parallel || starts_parallel);
    };
    if (starts_parallel)
      return ParallelFor(items.size(), kChildrenPerBatch, visit_child, WorkloadKind::kIoBound);
    for (size_t i = 0; i < items.size(); ++i) visit_child(worker, i);
  }

 private:
  bool IsUnreadableByOwner(int parent, const char* name) const {
    struct stat status{};
    if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
    const mode_t required_mode = S_ISDIR(status.st_mode) ? S_IROTH | S_IXOTH : S_IROTH;
    const auto allows = [&](int shift) {
      return (status.st_mode >> shift & required_mode) == required_mode;
    };
    if (status.st_uid == owner_.st_uid) return !allows(6);
    if (allows(0) || (status.st_gid == owner_.st_gid && allows(3))) return false;
    // An ACL may grant the owner access.
    const Descriptor file(openat(parent, name, kOpenToRead));
    return file && fgetxattr(*file, kAccessAclAttribute, nullptr, 0) <= 0;
  }

  // Ignores the owner's own directories, since backups are often made read-only.
  bool IsReadOnlyToOwner(int directory) const {
    struct stat status{};
    return fstat(directory, &status) == 0 && status.st_uid != owner_.st_uid &&
           (status.st_mode & S_IWOTH) == 0 &&
           ((status.st_mode & S_IWGRP) == 0 || status.st_gid != owner_.st_gid) &&
           fgetxattr(directory, kAccessAclAttribute, nullptr, 0) <= 0;
  }

  const Visitor& visit_;
  std::vector<DirectoryEntryReader> readers_;
  struct stat owner_{};
  bool check_access_ = false;
};

// The DirectoryEntry at one path, resolved without listing its parent.
class ResolvedPath {
 public:
  ResolvedPath(int root, std::string_view path)
      : name_(path.empty() ? "." : GetBaseName(path)),
        sidecar_name_(GetSidecarPath(name_)),
        directory_(OpenDirectoryBelow(root, GetParentPath(path))) {
    struct stat status{};
    if (!directory_ && !IsNotFoundError()) error_ = errno;
    const auto exists = [&](const std::string& name) {
      if (!directory_ || name == "..") return false;
      if (fstatat(*directory_, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) == 0) return true;
      if (!IsNotFoundError()) error_ = errno;
      return false;
    };
    if (exists(name_))
      item_ = {.name = name_, .type = ToNodeType(status.st_mode), .file = name_.c_str()};
    if (exists(sidecar_name_) && S_ISREG(status.st_mode)) item_.sidecar = sidecar_name_.c_str();
  }

  Node Read(std::string_view path) const {
    thread_local DirectoryEntryReader reader(true);
    Entry entry = reader.Read(*directory_, item_, path);
    errno = error_;
    if (error_ != 0) reader.SetFaultFromErrno(entry);
    return ToNode(entry);
  }

  void Walk(int root, std::string_view path, bool with_metadata, const Visitor& visit) const {
    if (error_ != 0) return visit(0, ToEntry(path, Read(path)));
    if (!item_.file && !item_.sidecar) return;
    DirectoryWalker(root, with_metadata, visit)
        .Visit(0, *directory_, item_, std::string(path), 0, false);
  }

 private:
  std::string name_;
  std::string sidecar_name_;
  Descriptor directory_;
  DirectoryEntry item_;
  int error_ = 0;
};

}  // namespace

void DirectorySource::Walk(std::string_view root, const Visitor& visit) const {
  ResolvedPath(*root_, root).Walk(*root_, root, false, visit);
}

void DirectorySource::WalkWithMetadata(std::string_view root, const Visitor& visit) const {
  ResolvedPath(*root_, root).Walk(*root_, root, true, visit);
}

Node DirectorySource::ReadNode(std::string_view path) const {
  return ResolvedPath(*root_, path).Read(path);
}

std::shared_ptr<const Blob> DirectorySource::Open(std::string_view path) const {
  const Descriptor directory = OpenDirectoryBelow(*root_, GetParentPath(path));
  const Descriptor file(openat(*directory, std::string(GetBaseName(path)).c_str(), kOpenToRead));
  return Blob::Map(*file, JoinPath(path_, path));
}

ChildList DirectorySource::ListChildren(std::string_view path) const {
  std::vector<Child> names;
  const Descriptor directory = OpenDirectoryBelow(*root_, path);
  if (directory ? !ListDirectory(*directory, names) : !IsNotFoundError())
    return std::unexpected(ReadError{GetFaultFromErrno(), GetErrnoMessage()});
  std::vector<Child> children;
  for (const DirectoryEntry& item : PairWithSidecars(names)) {
    children.push_back({std::string(item.name), item.type});
  }
  return children;
}

}  // namespace statefsck
