#pragma once

#include "formats/zookeeper/tree.h"
#include "scanners/core/source.h"

namespace statefsck::zookeeper {

// A ZooKeeper tree loaded from files. `files` owns the bytes that `tree` references.
class TreeSource : public Source {
 public:
  Backend GetBackend() const override { return Backend::kZooKeeper; }
  void Walk(std::string_view root, const Visitor& visit) const override;
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;

  Tree tree;
  int64_t zxid = 0;  // The zxid of the last applied transaction.
  std::vector<std::shared_ptr<const Blob>> files;
};

}  // namespace statefsck::zookeeper
