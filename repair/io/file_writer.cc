#include "repair/io/file_writer.h"

#include <sys/stat.h>
#include <sys/xattr.h>

#include <array>
#include <boost/filesystem/operations.hpp>
#include <ranges>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"
#include "scanners/core/error.h"
#include "scanners/core/parallel.h"

namespace statefsck {
namespace {

constexpr mode_t kPermissionBits = 07777;

// The metadata of a file that the owner of `directory` would create in it.
Metadata InheritMetadata(const Metadata& directory, NodeType type) {
  Metadata metadata;
  metadata.set_uid(directory.uid());
  metadata.set_gid(directory.gid());
  metadata.set_mode(directory.mode() & (type == NODE_DIRECTORY ? kPermissionBits : 0666));
  for (const Metadata::Attribute& attribute : directory.attributes()) {
    if (attribute.name() != kDefaultAclAttribute) continue;
    if (type == NODE_DIRECTORY) *metadata.add_attributes() = attribute;
    Metadata::Attribute& access_acl = *metadata.add_attributes() = attribute;
    access_acl.set_name(kAccessAclAttribute);
  }
  return metadata;
}

std::array<timespec, 2> GetFileTimes(const Metadata& metadata) {
  constexpr int64_t kSecond = 1'000'000'000;
  const timespec modified{metadata.modified_ns() / kSecond, metadata.modified_ns() % kSecond};
  return {timespec{0, UTIME_OMIT}, metadata.modified_ns() > 0 ? modified : timespec{0, UTIME_OMIT}};
}

bool WriteAll(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0) return false;
    bytes.remove_prefix(count);
  }
  return true;
}

bool ContainsAttribute(const Metadata& metadata, std::string_view name) {
  return std::ranges::contains(metadata.attributes(), name, &Metadata::Attribute::name);
}

bool HasAttribute(int file, const Metadata::Attribute& attribute) {
  std::string value(attribute.value().size(), '\0');
  return fgetxattr(file, attribute.name().c_str(), value.data(), value.size()) ==
             std::ssize(value) &&
         value == attribute.value();
}

}  // namespace

FileWriter::FileWriter(std::string root, WriteMode write_mode)
    : root_path_(std::move(root)), root_(OpenNamedDirectory(root_path_)), write_mode_(write_mode) {}

std::vector<FileWriter> FileWriter::CreateWorkerWriters(const std::string& root,
                                                        WriteMode write_mode) {
  std::vector<FileWriter> writers;
  while (std::ssize(writers) < kMaxWorkerCount) writers.emplace_back(root, write_mode);
  return writers;
}

void FileWriter::Require(bool succeeded, std::string_view action) const {
  if (!succeeded)
    throw Error("cannot {} {}: {}", action, JoinPath(root_path_, current_path_), GetErrnoMessage());
}

// The parent directory of a staged file may not exist yet, so use the nearest existing ancestor.
Metadata FileWriter::ChooseMetadata(std::string_view path, const Node& node) const {
  if (node.has_metadata()) return node.metadata();
  while (true) {
    path = GetParentPath(path);
    const Descriptor directory = OpenDirectoryBelow(*root_, path);
    if (!directory && !path.empty()) continue;
    Metadata parent;
    Require(ReadMetadata(*directory, parent), "examine the directory of");
    Metadata metadata = InheritMetadata(parent, node.type());
    if (write_mode_ == WriteMode::kNewTree) return metadata;
    const AccessLimit& limit = GetAccessLimit();
    if (node.type() != NODE_DIRECTORY) metadata.set_mode(metadata.mode() & limit.file_mode);
    if (!limit.allows_acl) metadata.clear_attributes();
    return metadata;
  }
}

// The files in the root show the daemon's umask, and whether a default ACL has applied to them.
const FileWriter::AccessLimit& FileWriter::GetAccessLimit() const {
  constexpr size_t kMaxFileCount = 100;
  if (access_limit_) return *access_limit_;
  std::vector<Child> children;
  Require(ListDirectory(*OpenDirectoryBelow(*root_, ""), children), "list the root of");
  AccessLimit limit{.file_mode = S_IRUSR | S_IWUSR};
  for (const Child& child : children | std::views::take(kMaxFileCount)) {
    Metadata metadata;
    if (child.type != NODE_FILE || child.name == kStagingName ||
        !ReadMetadata(*root_, child.name, metadata))
      continue;
    limit.file_mode |= metadata.mode();
    limit.allows_acl |= ContainsAttribute(metadata, kAccessAclAttribute);
  }
  return access_limit_.emplace(limit);
}

void FileWriter::CreateWithSidecar(int directory, const std::string& name, const Node& node,
                                   const Metadata& metadata) const {
  if (node.type() != NODE_ABSENT) Create(directory, name, node.type(), node.data(), metadata);
  if (node.has_sidecar()) {
    Create(directory, GetSidecarPath(name), NODE_FILE, node.sidecar(),
           node.has_sidecar_metadata() ? node.sidecar_metadata() : metadata);
  }
}

void FileWriter::Stage(std::string_view path, const Node& node, int slot) {
  if (!Exists(node) || node.type() == NODE_DIRECTORY) return;
  current_path_ = path;
  Descriptor staging = OpenDirectoryBelow(*root_, kStagingDirectory);
  if (!staging) {
    Require(mkdirat(*root_, kStagingDirectory, S_IRWXU) == 0 || errno == EEXIST, "stage");
    staging = OpenDirectoryBelow(*root_, kStagingDirectory);
  }
  CreateWithSidecar(*staging, std::to_string(slot), node, ChooseMetadata(path, node));
}

void FileWriter::ClearStaging() {
  current_path_ = kStagingDirectory;
  const Descriptor staging = OpenDirectoryBelow(*root_, kStagingDirectory);
  std::vector<Child> files;
  if (!staging || !ListDirectory(*staging, files)) return;
  for (const Child& file : files) unlinkat(*staging, file.name.c_str(), 0);
  Require(unlinkat(*root_, kStagingDirectory, AT_REMOVEDIR) == 0 && fsync(*root_) == 0, "remove");
}

void FileWriter::MoveFromStaging(int directory, const std::string& name, const Node& node,
                                 int slot) const {
  const Descriptor staging = OpenDirectoryBelow(*root_, kStagingDirectory);
  const auto move = [&](const std::string& from, const std::string& to) {
    Require(renameat(*staging, from.c_str(), directory, to.c_str()) == 0, "replace");
  };
  if (node.type() != NODE_ABSENT) move(std::to_string(slot), name);
  if (node.has_sidecar()) move(GetSidecarPath(std::to_string(slot)), GetSidecarPath(name));
}

void FileWriter::Write(std::string_view path, const Node& node, int slot) {
  current_path_ = path;
  const Descriptor directory = OpenDirectoryBelow(*root_, GetParentPath(path));
  if (!directory && !Exists(node) && (errno == ENOENT || errno == ENOTDIR)) return;
  Require(static_cast<bool>(directory), "open the directory of");
  const std::string name(path.empty() ? "." : GetBaseName(path));
  if (write_mode_ == WriteMode::kNewTree)
    return CreateWithSidecar(*directory, name, node, ChooseMetadata(path, node));
  const bool is_single_write = write_mode_ == WriteMode::kInPlace;
  if (is_single_write) unlinkat(*directory, kStagingName, 0);
  Clear(*directory, name, node.type());
  if (Exists(node) && !is_single_write && node.type() != NODE_DIRECTORY) {
    MoveFromStaging(*directory, name, node, slot);
  } else if (Exists(node)) {
    try {
      CreateWithSidecar(*directory, name, node, ChooseMetadata(path, node));
    } catch (const Error&) {
      unlinkat(*directory, kStagingName, 0);
      throw;
    }
  }
  if (!node.has_sidecar() && unlinkat(*directory, GetSidecarPath(name).c_str(), 0) != 0) {
    Require(errno == ENOENT || errno == EISDIR || errno == ENAMETOOLONG, "remove the sidecar of");
  }
  if (is_single_write && Exists(node)) Require(fsync(*directory) == 0, "sync the directory of");
}

// Removes `name` unless a node of `new_type` can replace it: a rename overwrites any non-directory,
// and a directory that stays a directory keeps its children.
void FileWriter::Clear(int directory, const std::string& name, NodeType new_type) const {
  struct stat status{};
  if (fstatat(directory, name.c_str(), &status, AT_SYMLINK_NOFOLLOW) != 0) {
    return Require(errno == ENOENT, "examine");
  }
  const bool is_directory = S_ISDIR(status.st_mode);
  if (new_type != NODE_ABSENT && is_directory == (new_type == NODE_DIRECTORY)) return;
  // With an open descriptor, the kernel frees a directory's blocks after unlocking its parent.
  const Descriptor open_directory(is_directory ? openat(directory, name.c_str(), kOpenToRead) : -1);
  if (open_directory) unlinkat(*open_directory, kStagingName, 0);
  Require(unlinkat(directory, name.c_str(), is_directory ? AT_REMOVEDIR : 0) == 0, "remove");
}

void FileWriter::Create(int directory, const std::string& name, NodeType type,
                        std::string_view data, const Metadata& metadata) const {
  if (type == NODE_DIRECTORY) {
    Require(mkdirat(directory, name.c_str(), S_IRWXU) == 0 || errno == EEXIST, "create");
    return SetMetadata(*Descriptor(openat(directory, name.c_str(), kOpenToRead)), metadata);
  }
  const bool in_place = write_mode_ == WriteMode::kInPlace;
  const char* initial_name = in_place ? kStagingName : name.c_str();
  if (type == NODE_FILE) {
    const Descriptor file(openat(directory, initial_name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 S_IRUSR | S_IWUSR));
    Require(file && WriteAll(*file, data), "write");
    SetMetadata(*file, metadata);
    Require(!in_place || fsync(*file) == 0, "write");
  } else {
    Require((type == NODE_LINK
                 ? symlinkat(std::string(data).c_str(), directory, initial_name)
                 : mknodat(directory, initial_name, metadata.mode(), metadata.device())) == 0,
            "create");
    const int chown_result =
        fchownat(directory, initial_name, metadata.uid(), metadata.gid(), AT_SYMLINK_NOFOLLOW);
    Require(chown_result == 0 || write_mode_ == WriteMode::kNewTree, "keep the owner of");
  }
  Require(!in_place || renameat(directory, initial_name, directory, name.c_str()) == 0, "replace");
}

void FileWriter::SetMetadata(int file, const Metadata& metadata) const {
  const bool must_preserve = write_mode_ != WriteMode::kNewTree;
  struct stat status{};
  Require(fstat(file, &status) == 0, "examine");
  bool is_group_kept = true;
  if (metadata.has_uid() && (status.st_uid != metadata.uid() || status.st_gid != metadata.gid()) &&
      fchown(file, metadata.uid(), metadata.gid()) != 0) {
    Require(!must_preserve, "keep the owner of");
    is_group_kept = fchown(file, -1, metadata.gid()) == 0;
  }
  // A new file inherits the default ACL of its directory, which `metadata` may predate.
  for (const char* name : {kAccessAclAttribute, kDefaultAclAttribute}) {
    if ((name == kAccessAclAttribute || S_ISDIR(status.st_mode)) &&
        !ContainsAttribute(metadata, name) && fgetxattr(file, name, nullptr, 0) > 0) {
      Require(fremovexattr(file, name) == 0, "remove the inherited ACL of");
    }
  }
  for (const Metadata::Attribute& attribute : metadata.attributes()) {
    const std::string& value = attribute.value();
    if (HasAttribute(file, attribute) ||
        fsetxattr(file, attribute.name().c_str(), value.data(), value.size(), 0) == 0) {
      continue;
    }
    Require(!must_preserve, "keep the extended attributes of");
    if (attribute.name() == kAccessAclAttribute) is_group_kept = false;
  }
  // Group bits that would apply to another group, or without their ACL, grant only what others
  // have.
  mode_t mode = metadata.mode() & kPermissionBits;
  if (!is_group_kept) mode &= ~S_IRWXG | (mode & S_IRWXO) << 3;
  // A daemon must be able to write to a new store, even one copied from read-only media.
  const mode_t writable =
      must_preserve ? 0 : (S_ISDIR(status.st_mode) ? S_IRWXU : S_IRUSR | S_IWUSR);
  Require(fchmod(file, mode | writable) == 0, "set the mode of");
  Require(futimens(file, GetFileTimes(metadata).data()) == 0, "set the time of");
}

void FileWriter::SyncDirectory(std::string_view path) {
  current_path_ = path;
  const Descriptor directory = OpenDirectoryBelow(*root_, path);
  Require(directory ? fsync(*directory) == 0 : errno == ENOENT || errno == ENOTDIR, "sync");
}

void FileWriter::Sync() {
  current_path_.clear();
  Require(syncfs(*root_) == 0, "sync");
}

void WritePrivateFile(const std::string& path, std::string bytes) {
  const boost::filesystem::path file = boost::filesystem::absolute(path);
  const auto type = boost::filesystem::symlink_status(file).type();
  if (type != boost::filesystem::file_not_found && type != boost::filesystem::regular_file) {
    throw Error("cannot write {}: it is not a regular file", path);
  }
  Node node;
  node.set_type(NODE_FILE);
  node.set_data(std::move(bytes));
  node.mutable_metadata()->set_mode(S_IRUSR | S_IWUSR);
  FileWriter(file.parent_path().string(), FileWriter::WriteMode::kInPlace)
      .Write(file.filename().string(), node);
}

}  // namespace statefsck
