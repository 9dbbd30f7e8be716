#pragma once

#include "scanners/core/source.h"

namespace statefsck {

// Caches a few small subtrees of `base` for repeated reads. The only cached metadata is a znode's
// ACL. Not thread-safe.
class SubtreeCache : public Source {
 public:
  explicit SubtreeCache(const Source& base) : base_(base) {}

  // Replaces the cached subtrees with those at `roots`.
  void CacheSubtrees(std::vector<std::string> roots);

  Backend GetBackend() const override { return base_.GetBackend(); }
  bool IsOnHdfs() const override { return base_.IsOnHdfs(); }
  bool HasHistory() const override { return base_.HasHistory(); }
  void WalkRevisions(const RevisionVisitor& visit) const override { base_.WalkRevisions(visit); }
  void Walk(std::string_view root, const Visitor& visit) const override { base_.Walk(root, visit); }
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;

 private:
  bool ContainsPath(std::string_view path) const;

  const Source& base_;
  std::vector<std::string> roots_;
  Nodes nodes_;
};

}  // namespace statefsck
