#include "src/registry/registry.h"

#include <ranges>

#include "repair/spark/write_guard.h"
#include "repair/yarn/write_guard.h"
#include "scanners/hdfs/finding_types.h"
#include "scanners/leveldb/finding_types.h"
#include "scanners/spark/finding_types.h"
#include "scanners/spark/layout.h"
#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/store_kind.h"
#include "scanners/zookeeper/finding_types.h"
#include "src/drivers/spark.h"
#include "src/drivers/yarn.h"

namespace statefsck {
namespace {

struct Registration {
  const StoreKind* kind;
  std::unique_ptr<Driver> (*create_driver)(const CommandContext&, const Store&);
  std::unique_ptr<WriteGuard> (*create_write_guard)(const LivenessEndpoints&);
};

constexpr Registration kRegistrations[] = {
    {&yarn::kStoreKind, CreateYarnDriver, yarn::CreateWriteGuard},
    {&spark::kStoreKind, CreateSparkDriver, spark::CreateWriteGuard},
};

constexpr FindingCategory kFindingCategories[] = {
    {"Reading a store", kSourceFindingTypes},
    {"HDFS", kHdfsFindingTypes},
    {"ZooKeeper's files", kZooKeeperFindingTypes},
    {"LevelDB's files", kLevelDbFindingTypes},
    {"ResourceManager: the store as a whole", yarn::kStoreFindingTypes},
    {"ResourceManager: apps and attempts", yarn::kAppFindingTypes},
    {"ResourceManager: keys, tokens and reservations", yarn::kSecretFindingTypes},
    {"Spark Master", spark::kFindingTypes},
};

const Registration& GetRegistration(StoreAddress::Daemon id) {
  for (const Registration& registration : kRegistrations) {
    if (registration.kind->id == id) return registration;
  }
  throw Error("store kind {} is not registered", std::to_underlying(id));
}

}  // namespace

std::span<const StoreKind* const> GetStoreKinds() {
  static const auto kKinds =
      kRegistrations | std::views::transform(&Registration::kind) | std::ranges::to<std::vector>();
  return kKinds;
}

const StoreKind& GetStoreKind(StoreAddress::Daemon id) { return *GetRegistration(id).kind; }

std::unique_ptr<Driver> CreateDriver(const CommandContext& context, const Store& store) {
  return GetRegistration(store.address.daemon()).create_driver(context, store);
}

std::unique_ptr<WriteGuard> CreateWriteGuard(const Store& store,
                                             const LivenessEndpoints& endpoints) {
  return GetRegistration(store.address.daemon()).create_write_guard(endpoints);
}

std::span<const FindingCategory> GetFindingCategories() { return kFindingCategories; }

std::span<const FindingType* const> FindFindingType(std::string_view id) {
  for (const FindingCategory& category : kFindingCategories) {
    const auto found = std::ranges::find(category.types, id, &FindingType::id);
    if (found != category.types.end()) return {found, 1};
  }
  return {};
}

}  // namespace statefsck
