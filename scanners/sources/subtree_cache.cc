#include "scanners/sources/subtree_cache.h"

#include <mutex>

#include "formats/path.h"

namespace statefsck {

void SubtreeCache::CacheSubtrees(std::vector<std::string> roots) {
  // An HDFS source has its own cache, and a lost file is identified only by its metadata.
  if (base_.IsOnHdfs()) return;
  roots_ = std::move(roots);
  nodes_.clear();
  std::mutex nodes_mutex;
  const Visitor cache_entry = [&](int /*worker*/, const Entry& entry) {
    const std::scoped_lock lock(nodes_mutex);
    nodes_.emplace(entry.path, ToNode(entry));
  };
  for (const std::string& root : roots_) base_.Walk(root, cache_entry);
}

bool SubtreeCache::ContainsPath(std::string_view path) const {
  return std::ranges::any_of(roots_, [&](const std::string& root) { return IsWithin(path, root); });
}

Node SubtreeCache::ReadNode(std::string_view path) const {
  return ContainsPath(path) ? ReadCachedNode(nodes_, path) : base_.ReadNode(path);
}

ChildList SubtreeCache::ListChildren(std::string_view path) const {
  return ContainsPath(path) ? ListCachedChildren(nodes_, path) : base_.ListChildren(path);
}

}  // namespace statefsck
