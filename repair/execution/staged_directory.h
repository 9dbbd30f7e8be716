#pragma once

#include <boost/filesystem/path.hpp>

#include "repair/execution/copy_access.h"
#include "repair/targets/directory_target.h"

namespace statefsck {

// A private directory whose content replaces that of an empty or absent destination in Commit().
// An existing destination stays the same directory, with its owner, mode and ACL, so it may be a
// mount point or the working directory, and its parent may be read-only.
class StagedDirectory {
 public:
  // Throws a WriteRefusedError if `destination` contains an entry that no interrupted run's guard
  // file lists. `access` applies to the directories that this creates.
  StagedDirectory(boost::filesystem::path destination, CopyAccess access);
  StagedDirectory(const StagedDirectory&) = delete;
  StagedDirectory& operator=(const StagedDirectory&) = delete;
  ~StagedDirectory();

  std::string GetPath() const { return staging_.string(); }

  // If this is interrupted, no daemon starts from a part of the content.
  void Commit() const;

 private:
  void CreateParents(const boost::filesystem::path& directory) const;
  void RemoveInterruptedCommit() const;
  void MoveEntries() const;

  boost::filesystem::path destination_;
  CopyAccess access_;
  bool destination_exists_;
  boost::filesystem::path staging_;
  std::optional<DirectoryTarget> lock_;
};

}  // namespace statefsck
