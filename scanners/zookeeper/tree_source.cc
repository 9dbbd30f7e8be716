#include "scanners/zookeeper/tree_source.h"

#include <boost/sort/spreadsort/integer_sort.hpp>

#include "formats/path.h"
#include "scanners/core/parallel.h"

namespace statefsck::zookeeper {
namespace {

Entry ToZnodeEntry(std::string_view path, const Znode& node) {
  return {.path = path, .type = NODE_ZNODE, .data = node.data, .acl = node.acl};
}

}  // namespace

void TreeSource::Walk(std::string_view root, const Visitor& visit) const {
  // Visit in file order, so that each memory page is accessed once.
  std::vector<std::pair<const char*, const Tree::Nodes::value_type*>> subtree_nodes;
  const Tree::Nodes& nodes = tree.GetNodes();
  for (auto it = nodes.lower_bound(root); it != nodes.end() && it->first.starts_with(root); ++it) {
    if (IsWithin(it->first, root))
      subtree_nodes.emplace_back(it->second.data.value_or("").data(), &*it);
  }
  boost::sort::spreadsort::integer_sort(subtree_nodes.begin(), subtree_nodes.end(),
                                        [](const auto& item, unsigned shift) {
                                          return reinterpret_cast<uintptr_t>(item.first) >> shift;
                                        });
  ParallelFor(subtree_nodes.size(), 512, [&](int worker, size_t i) {
    // Prefetch, because the nodes of a large tree have poor memory locality.
    if (i + 4 < subtree_nodes.size()) {
      __builtin_prefetch(&subtree_nodes[i + 4].second->first);
      __builtin_prefetch(&subtree_nodes[i + 4].second->second.acl);
      __builtin_prefetch(subtree_nodes[i + 2].second->first.data());
      __builtin_prefetch(subtree_nodes[i + 2].second->first.data() +
                         subtree_nodes[i + 2].second->first.size());
    }
    const auto& [path, node] = *subtree_nodes[i].second;
    visit(worker, ToZnodeEntry(path, node));
    for (const auto& file : files) {
      const std::string_view bytes = file->GetBytes();
      if (std::less_equal()(bytes.data(), subtree_nodes[i].first) &&
          std::less()(subtree_nodes[i].first, bytes.data() + bytes.size())) {
        return file->MarkConsumed(path.size() + node.data.value_or("").size());
      }
    }
  });
}

Node TreeSource::ReadNode(std::string_view path) const {
  const Znode* found = tree.Find(path);
  if (found == nullptr) return {};
  Node node = ToNode(ToZnodeEntry(path, *found));
  node.mutable_metadata()->set_znode_version(found->stat.version);
  if (GetOwnerSession(found->stat) != 0) node.mutable_metadata()->set_ephemeral(true);
  return node;
}

ChildList TreeSource::ListChildren(std::string_view path) const {
  return FindChildren(tree.GetNodes(), path, [](const Znode& /*node*/) { return NODE_ZNODE; });
}

}  // namespace statefsck::zookeeper
