#pragma once

#include "formats/path.h"
#include "scanners/core/finding.h"
#include "scanners/core/source.h"

namespace statefsck {

// One directory in a file tree, on disk or in an archive.
struct SourceDirectory {
  std::shared_ptr<const Source> files;
  std::string path;
  std::string display_path;  // For messages.
  std::string local;         // Its absolute path; empty if it cannot be written.

  std::vector<Child> List() const { return files->List(path); }
  Node Read(std::string_view name) const { return files->Read(JoinPath(path, name)); }
  std::shared_ptr<const Blob> Open(std::string_view name) const {
    return files->Open(JoinPath(path, name));
  }
};

// Opens the local directory `absolute`. For "version-2", its parent is readable too.
SourceDirectory OpenLocalDirectory(const std::string& absolute);

// A container of stores, such as a ZooKeeper tree, with the findings about its storage files.
struct Storage {
  std::shared_ptr<const Source> entries;
  std::shared_ptr<const Source> daemon_view;  // Null if identical to `entries`.
  Findings findings;
  std::function<void(const RevisionVisitor&)> history;  // Null if the storage has none.
};

// Returns the subtree of `storage` at `root`, with paths relative to `root`.
std::shared_ptr<const Source> CreateSubtree(const Storage& storage, const std::string& root);

}  // namespace statefsck
