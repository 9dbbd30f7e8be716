#pragma once

#include <map>
#include <string>

#include "repair/targets/target.h"
#include "scanners/io/file.h"

namespace statefsck {

// Modifies local directories in place, under a lock that excludes other statefsck processes.
class DirectoryTarget : public Target {
 public:
  explicit DirectoryTarget(const std::string& path) : path_(path) { Lock(path); }

  void Write(const Journal& journal, const Changes& changes,
             const DirectoryChangeList& directories) override;

 protected:
  void Lock(const std::string& path);

 private:
  std::string path_;
  std::map<std::string, Descriptor> locks_;
};

// File names and contents, in write order. A nullopt content means removal.
using FileContentList = std::vector<std::pair<std::string, std::optional<std::string>>>;

// Returns the changes that write `files` to the local `directory`.
DirectoryChanges MakeDirectoryChanges(const std::string& directory, FileContentList files);

}  // namespace statefsck
