#include "repair/yarn/parallel_planning.h"

#include <gmock/gmock.h>

#include "repair/yarn/repair_context.h"
#include "tests/support/large_store.h"
#include "tests/support/temporary_store.h"

namespace statefsck::test {
namespace {

// Some apps contain another app's record or already have a step, so not all are independent.
TEST(ParallelPlanningTest, MatchesSequentialPlan) {
  for (const Backend backend : {Backend::kFileSystem, Backend::kZooKeeper, Backend::kLevelDb}) {
    const TemporaryDirectory directory;
    WriteLargeStore({.backend = backend, .apps = 600, .damaged_percent = 30}, directory.GetPath());
    const Store opened_store = FindStores(std::array{directory.GetPath()}, {}).at(0);
    const yarn::Layout& layout = yarn::GetLayout(backend);
    const auto get_canonical_path = [&](int number) {
      return layout.GetCanonicalPaths({yarn::Kind::kApp, {1'790'000'000'000, number}}).back();
    };
    OverlaySource store(*opened_store.source);
    for (const int number : {70, 71, 300, 450})
      store.Set(get_canonical_path(number), store.Read(get_canonical_path(number + 100)));
    const yarn::Settings settings;
    const yarn::CheckResult check_result = yarn::CheckState(store, settings);
    std::vector<yarn::AppId> apps;
    apps.reserve(check_result.inventory.groups.size());
    for (const yarn::AppRecordGroup& group : check_result.inventory.groups)
      apps.push_back(group.id);
    const yarn::RepairOptions repair_options{.rebuild = true};
    PreviousVersionIndex previous_versions(store);
    const auto plan_app = [&](PlanBuilder& plan_builder, size_t i) {
      RepairApp({plan_builder, check_result, settings, repair_options, previous_versions}, apps[i]);
    };
    std::array<Plan, 2> plans;
    for (const bool is_sequential : {false, true}) {
      PlanBuilder plan_builder(store);
      plan_builder.Put(get_canonical_path(200), "\x0f", false, {});
      for (size_t i = 0; i < apps.size() && is_sequential; ++i) plan_app(plan_builder, i);
      if (!is_sequential) ForEachApp(plan_builder, check_result.inventory, apps, plan_app);
      plan_builder.MoveStepsTo(plans.at(is_sequential ? 1 : 0));
    }
    EXPECT_GT(plans[0].steps_size(), 300);
    EXPECT_TRUE(plans[0].SerializeAsString() == plans[1].SerializeAsString()) << ToString(backend);
  }
}

}  // namespace
}  // namespace statefsck::test
