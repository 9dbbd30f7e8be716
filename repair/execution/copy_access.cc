#include "repair/execution/copy_access.h"

#include <pwd.h>
#include <sys/xattr.h>

#include <boost/filesystem/path.hpp>

#include "scanners/io/file.h"

namespace statefsck {
namespace {

// The permission classes whose members can all traverse `directory` and each of its ancestors.
mode_t ComputeReachableClasses(const std::string& directory, gid_t group) {
  mode_t mask = ACCESSPERMS;
  for (boost::filesystem::path path = directory; !path.empty(); path = path.parent_path()) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) return S_IRWXU;
    // An ACL can deny any user. That of `directory` itself is copied with it.
    if ((status.st_mode & S_IXGRP) == 0 ||
        (path != directory && getxattr(path.c_str(), kAccessAclAttribute, nullptr, 0) > 0)) {
      return S_IRWXU;
    }
    if ((status.st_mode & S_IXOTH) == 0)
      mask &= status.st_gid == group ? S_IRWXU | S_IRWXG : S_IRWXU;
  }
  return mask;
}

}  // namespace

CopyAccess ComputeCopyAccess(const Store& source, Backend backend, const std::string& destination) {
  CopyAccess access;
  const auto set_owner = [&](uid_t uid, gid_t gid) {
    access.owner.set_uid(uid);
    access.owner.set_gid(gid);
  };
  const Metadata& directory = source.directory_metadata;
  if (directory.has_uid()) set_owner(directory.uid(), directory.gid());
  if (source.hdfs) {
    if (const passwd* user = getpwnam(FindOwnerName(source).c_str()))
      set_owner(user->pw_uid, user->pw_gid);
  }
  const bool changes_server =
      (source.source->GetBackend() == Backend::kZooKeeper) != (backend == Backend::kZooKeeper);
  if (struct stat status{}; (!access.owner.has_uid() || changes_server) &&
                            stat(destination.c_str(), &status) == 0 && status.st_uid != 0) {
    set_owner(status.st_uid, status.st_gid);
  }
  if (source.address.kind() == StoreAddress::DIRECTORY)
    access.mode_mask = ComputeReachableClasses(source.address.location(), directory.gid());
  return access;
}

bool IsWorldReadable(const Store& source) {
  const std::string& location = source.address.location();
  const bool is_local =
      !source.hdfs && source.address.kind() != StoreAddress::READ_ONLY && !location.contains("://");
  const Metadata root =
      source.hdfs ? source.source->Read("").metadata() : source.directory_metadata;
  if ((root.mode() & S_IXOTH) == 0 ||
      (is_local && (ComputeReachableClasses(location, root.gid()) & S_IXOTH) == 0))
    return false;
  // The daemon creates all of its files with one umask, so those in the root are a sample.
  const SourceDirectory directory =
      is_local ? OpenLocalDirectory(location) : SourceDirectory{source.source};
  return std::ranges::all_of(directory.List(), [&](const Child& child) {
    return (directory.Read(child.name).metadata().mode() & S_IROTH) != 0;
  });
}

std::string FindOwnerName(const Store& source) {
  if (source.hdfs) return source.source->Read("").metadata().owner();
  const Metadata& directory = source.directory_metadata;
  // ZooKeeper's files belong to ZooKeeper's user.
  if (directory.uid() == 0 || source.ensemble) return "";
  const passwd* user = getpwuid(directory.uid());
  return user != nullptr ? user->pw_name : "";
}

}  // namespace statefsck
