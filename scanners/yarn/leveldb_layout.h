#pragma once

#include "scanners/yarn/layout.h"

namespace statefsck::yarn {

// LeveldbRMStateStore: a key per record, and no directories.
class LevelDbLayout : public Layout {
 public:
  PathInfo Locate(std::string_view path, NodeType type) const override;
  std::vector<std::string> GetCanonicalPaths(const RecordId& id) const override {
    return {GetDefaultPath(id)};
  }
  const LoaderTraits& GetLoaderTraits() const override;
};

}  // namespace statefsck::yarn
