#pragma once

#include <string>

#include "scanners/core/source.h"

namespace statefsck {

// A view of `base` with some nodes replaced. An absent node represents a removal; the children of a
// removed node must be removed too.
class OverlaySource : public Source {
 public:
  explicit OverlaySource(const Source& base) : base_(base) {}

  void Set(std::string_view path, Node node) { nodes_[std::string(path)] = std::move(node); }

  // Afterwards, Inspect() omits the storage findings of `base`.
  void MarkRewritten() { is_rewritten_ = true; }

  Backend GetBackend() const override { return base_.GetBackend(); }
  bool IsOnHdfs() const override { return base_.IsOnHdfs(); }
  void Walk(std::string_view root, const Visitor& visit) const override;
  void WalkWithMetadata(std::string_view root, const Visitor& visit) const override;
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;
  std::string FormatPath(std::string_view path) const override { return base_.FormatPath(path); }
  void Inspect(Findings& findings) const override;

  const Nodes& GetReplaced() const { return nodes_; }
  Nodes& GetReplaced() { return nodes_; }
  // Visits only the nodes that were passed to Set().
  void WalkReplaced(std::string_view root, const Visitor& visit) const;

 private:
  Visitor SkipReplaced(const Visitor& visit) const;

  const Source& base_;
  Nodes nodes_;
  bool is_rewritten_ = false;
};

}  // namespace statefsck
