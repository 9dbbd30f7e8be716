#pragma once

#include <array>
#include <random>

#include "tests/support/temporary_store.h"

// Corruption kinds that apply to any ResourceManager record.
namespace statefsck::test {

struct TargetRecord {
  std::string name;
  yarn::Kind kind;
  std::string scenario;
  int number = 0;

  std::string GetPathInStore(const TemporaryStore& store) const;
};

enum class CorruptionKind {
  kMissing,
  kEmpty,
  kTruncatedAtRandomOffset,
  kTruncatedAtFieldBoundary,
  kZeroed,
  kRandom,
  kBitFlipped,
  kStrayCopy,
  kTruncatedStray,
  kNull,  // On ZooKeeper only.
  kTruncatedNew,
  kPartialTmp,
  kOnlyTmp,
  kOnlyNew,
  kDirectory,  // On a file system only.
};
inline constexpr std::array kCorruptionKindNames = {
    "Missing",    "Empty",      "CutInside", "CutBetween",   "Zeroed",
    "Random",     "Flipped",    "StrayCopy", "DamagedStray", "Null",
    "DamagedNew", "PartialTmp", "OnlyTmp",   "OnlyNew",      "Directory"};

struct StoreConfiguration {
  std::string name;
  std::string fixture;
  bool without_sidecars = false;
  bool live = false;
  bool without_history = false;

  bool Has(const TargetRecord& target_record) const {
    return !name.ends_with("27") || target_record.kind < yarn::Kind::kReservation;
  }
  // Returns the corruption kinds that apply to this configuration's backend.
  std::vector<CorruptionKind> ListCorruptionKinds() const;
};

const std::vector<StoreConfiguration>& ListStoreConfigurations();
// Returns at least one target of each record kind.
const std::vector<TargetRecord>& ListTargetRecords();

void InjectCorruption(CorruptionKind corruption, const std::string& path,
                      const TemporaryStore& store, std::mt19937& random);

}  // namespace statefsck::test
