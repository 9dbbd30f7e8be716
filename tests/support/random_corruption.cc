#include "tests/support/random_corruption.h"

#include <filesystem>

namespace statefsck::test {
namespace {

constexpr int kMaxDefectCount = 5;

// Half of the defects target the app of `preferred_scenario`, so that they interact.
TargetRecord PickTargetRecord(const TemporaryStore& store, const std::string& preferred_scenario,
                              std::mt19937& random) {
  if (random() % 2 == 0) return AnyOf(ListTargetRecords(), random);
  const int attempt = static_cast<int>(random() % 4);
  const bool has_attempt = attempt > 0 && store.Has(store.Attempt(preferred_scenario, attempt));
  return {"", has_attempt ? yarn::Kind::kAttempt : yarn::Kind::kApp, preferred_scenario,
          has_attempt ? attempt : 0};
}

void CorruptRecords(const StoreConfiguration& store_configuration, const TemporaryStore& store,
                    int count, std::mt19937& random, InjectedCorruptions& injected) {
  const std::string preferred_scenario = store.GetManifest()["apps"][random() % 13]["scenario"];
  std::map<std::string, std::pair<TargetRecord, CorruptionKind>, std::greater<>> by_path;
  while (std::ssize(by_path) < count) {
    const TargetRecord target_record = PickTargetRecord(store, preferred_scenario, random);
    if (store_configuration.Has(target_record))
      by_path[target_record.GetPathInStore(store)] = {
          target_record, AnyOf(store_configuration.ListCorruptionKinds(), random)};
  }
  // Children first, because removing a znode also removes its descendants.
  for (const auto& [path, defect] : by_path) {
    const auto& [target_record, corruption] = defect;
    InjectCorruption(corruption, path, store, random);
    injected.description +=
        fmt::format("{} {}\n", kCorruptionKindNames.at(static_cast<size_t>(corruption)), path);
    const bool has_checksum =
        store.GetBackend() == Backend::kFileSystem && !store_configuration.without_sidecars;
    const bool is_undetectable =
        !has_checksum &&
        (corruption == CorruptionKind::kMissing || corruption == CorruptionKind::kNull ||
         corruption == CorruptionKind::kBitFlipped || corruption == CorruptionKind::kRandom);
    injected.kinds.insert(target_record.kind);
    if (is_undetectable) injected.undetectable_kinds.insert(target_record.kind);
    if (target_record.scenario.empty()) continue;
    injected.apps.insert(store.GetAppId(target_record.scenario));
    if (is_undetectable || corruption == CorruptionKind::kTruncatedNew)
      injected.undetectable_apps.insert(store.GetAppId(target_record.scenario));
  }
}

// Flips a bit, or overwrites up to 8 bytes, in a random LevelDB or ZooKeeper data file.
void CorruptStorage(const TemporaryStore& store, std::mt19937& random,
                    InjectedCorruptions& injected) {
  ArgumentList names;
  for (const auto& [name, unused] : ReadDirectorySnapshot(store.GetFilePath(""))) {
    if (std::filesystem::file_size(store.GetFilePath(name)) > 0) names.push_back(name);
  }
  const std::string name = AnyOf(names, random);
  std::string bytes = ReadFile(store.GetFilePath(name));
  const size_t offset = random() % (bytes.find_last_not_of('\0') + 1);
  const size_t overwrite_size = random() % 2 == 0 ? 0 : std::min<size_t>(8, bytes.size() - offset);
  WriteFile(store.GetFilePath(name),
            overwrite_size == 0 ? FlipBit(bytes, offset, random() % 8)
                                : bytes.replace(offset, overwrite_size, overwrite_size, '\x5a'));
  injected.description +=
      fmt::format("{} at {} of {}\n", overwrite_size == 0 ? "Flipped" : "Scratched", offset, name);
}

}  // namespace

InjectedCorruptions InjectRandomCorruptions(const StoreConfiguration& store_configuration,
                                            const TemporaryStore& store, std::mt19937& random) {
  const bool corrupts_storage =
      store.GetBackend() != Backend::kFileSystem && !store_configuration.live && random() % 3 == 0;
  InjectedCorruptions injected;
  CorruptRecords(store_configuration, store,
                 1 + static_cast<int>(random() % kMaxDefectCount) - (corrupts_storage ? 1 : 0),
                 random, injected);
  if (store_configuration.without_history && !corrupts_storage) store.DiscardHistory();
  if (corrupts_storage) CorruptStorage(store, random, injected);
  return injected;
}

}  // namespace statefsck::test
