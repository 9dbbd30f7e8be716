#include "scanners/sources/overlay.h"

#include "formats/path.h"
#include "scanners/core/parallel.h"

namespace statefsck {

Visitor OverlaySource::SkipReplaced(const Visitor& visit) const {
  return [&](int worker, const Entry& entry) {
    if (!nodes_.contains(entry.path)) visit(worker, entry);
  };
}

void OverlaySource::Walk(std::string_view root, const Visitor& visit) const {
  base_.Walk(root, SkipReplaced(visit));
  WalkReplaced(root, visit);
}

void OverlaySource::WalkReplaced(std::string_view root, const Visitor& visit) const {
  std::vector<const Nodes::value_type*> subtree_nodes;
  for (auto it = nodes_.lower_bound(root); it != nodes_.end() && it->first.starts_with(root);
       ++it) {
    if (Exists(it->second) && IsWithin(it->first, root)) subtree_nodes.push_back(&*it);
  }
  ParallelFor(subtree_nodes.size(), 512, [&](int worker, size_t i) {
    visit(worker, ToEntry(subtree_nodes[i]->first, subtree_nodes[i]->second));
  });
}

void OverlaySource::WalkWithMetadata(std::string_view root, const Visitor& visit) const {
  base_.WalkWithMetadata(root, SkipReplaced(visit));
  for (const auto& [path, node] : nodes_) {
    if (Exists(node) && IsWithin(path, root)) VisitWithMetadata(0, path, node, visit);
  }
}

void OverlaySource::Inspect(Findings& findings) const {
  if (!is_rewritten_) base_.Inspect(findings);
}

Node OverlaySource::ReadNode(std::string_view path) const {
  const auto replaced = nodes_.find(path);
  return replaced == nodes_.end() ? base_.ReadNode(path) : replaced->second;
}

ChildList OverlaySource::ListChildren(std::string_view path) const {
  ChildList children = base_.ListChildren(path);
  if (!children) return children;
  std::erase_if(*children,
                [&](const Child& child) { return nodes_.contains(JoinPath(path, child.name)); });
  for (Child& child : FindChildren(nodes_, path)) {
    if (Exists(nodes_.find(JoinPath(path, child.name))->second))
      children->push_back(std::move(child));
  }
  return children;
}

}  // namespace statefsck
