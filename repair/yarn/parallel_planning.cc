#include "repair/yarn/parallel_planning.h"

#include "scanners/core/parallel.h"
#include "scanners/sources/subtree_cache.h"

namespace statefsck::yarn {
namespace {

constexpr size_t kAppsPerShard = 64;

std::vector<std::string> GetAppRoots(const Layout& layout, AppId id) {
  std::vector<std::string> roots = layout.GetCanonicalPaths({.kind = Kind::kApp, .app = id});
  for (std::string& root : roots) root.resize(layout.GetAttemptsParent(root).size());
  return roots;
}

bool IsAtCanonicalPath(const AppRecordGroup& group) {
  const auto is_at_canonical_path = [&](const Record* record) {
    return record->path_info.is_canonical && record->path_info.app == group.id;
  };
  return !group.apps.empty() && std::ranges::all_of(group.apps, is_at_canonical_path) &&
         std::ranges::all_of(group.attempts, is_at_canonical_path);
}

struct PlanShard {
  explicit PlanShard(const Source& store) : cache(store), plan_builder(cache) {}
  SubtreeCache cache;
  PlanBuilder plan_builder;
};

}  // namespace

void ForEachApp(PlanBuilder& plan_builder, const Inventory& store, std::span<const AppId> apps,
                const std::function<void(PlanBuilder&, size_t index)>& plan_app) {
  const auto is_independent = [&](AppId id) {
    const auto has_step = [&](const std::string& root) { return plan_builder.HasStepWithin(root); };
    return IsAtCanonicalPath(store.FindAppGroup(id)) &&
           !(has_step(std::string(kAppRoot)) &&
             std::ranges::any_of(GetAppRoots(*store.layout, id), has_step));
  };
  for (size_t first = 0; first < apps.size();) {
    const size_t end =
        std::find_if_not(apps.begin() + first, apps.end(), is_independent) - apps.begin();
    std::vector<std::optional<PlanShard>> shards((end - first + kAppsPerShard - 1) / kAppsPerShard);
    ParallelFor(end - first, kAppsPerShard, [&](int /*worker*/, size_t i) {
      std::optional<PlanShard>& shard = shards[i / kAppsPerShard];
      if (!shard) shard.emplace(plan_builder.GetOriginal());
      shard->cache.CacheSubtrees(GetAppRoots(*store.layout, apps[first + i]));
      plan_app(shard->plan_builder, first + i);
    });
    for (std::optional<PlanShard>& shard : shards) plan_builder.MergePart(shard->plan_builder);
    if (end < apps.size()) plan_app(plan_builder, end);
    first = end + 1;
  }
}

}  // namespace statefsck::yarn
