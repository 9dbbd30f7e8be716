#pragma once

#include "scanners/yarn/layout.h"

namespace statefsck::yarn {

// FileSystemRMStateStore: a directory per app, and a file per record.
class FileSystemLayout : public Layout {
 public:
  PathInfo Locate(std::string_view path, NodeType type) const override;
  std::vector<std::string> GetCanonicalPaths(const RecordId& id) const override;
  const LoaderTraits& GetLoaderTraits() const override;
  std::vector<std::string> ListCopyPaths(const std::string& canonical_path) const override;
  std::string_view GetAttemptsParent(std::string_view app_path) const override;
};

}  // namespace statefsck::yarn
