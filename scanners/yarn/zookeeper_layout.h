#pragma once

#include "scanners/yarn/layout.h"

namespace statefsck::yarn {

// ZKRMStateStore: an app's attempts are the children of its znode. Apps and tokens may also be in
// one of four split trees, where the last 1 to 4 characters of the name form a separate level.
class ZooKeeperLayout : public Layout {
 public:
  PathInfo Locate(std::string_view path, NodeType type) const override;
  std::vector<std::string> GetCanonicalPaths(const RecordId& id) const override;
  const LoaderTraits& GetLoaderTraits() const override;
};

}  // namespace statefsck::yarn
