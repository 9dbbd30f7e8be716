#include "tests/support/corruption_kinds.h"

namespace statefsck::test {

using yarn::Kind;

std::string TargetRecord::GetPathInStore(const TemporaryStore& store) const {
  if (kind == Kind::kApp) return store.App(scenario);
  if (kind == Kind::kAttempt) return store.Attempt(scenario, number);
  if (kind == Kind::kSequence && store.GetBackend() == Backend::kFileSystem) {
    return "RMDTSecretManagerRoot/RMDTSequenceNumber_8";
  }
  return kind == Kind::kReservation ? store.FindReservationPath()
                                    : store.GetCanonicalPath(kind, number);
}

std::vector<CorruptionKind> StoreConfiguration::ListCorruptionKinds() const {
  const bool is_file_system = fixture.ends_with("filesystem");
  const bool is_zookeeper = fixture.find("zookeeper") != std::string::npos;
  std::vector<CorruptionKind> corruptions;
  for (size_t i = 0; i < kCorruptionKindNames.size(); ++i) {
    const auto corruption = static_cast<CorruptionKind>(i);
    if (corruption < CorruptionKind::kNull ||
        (corruption == CorruptionKind::kNull ? is_zookeeper : is_file_system))
      corruptions.push_back(corruption);
  }
  return corruptions;
}

const std::vector<StoreConfiguration>& ListStoreConfigurations() {
  static const std::vector<StoreConfiguration> configurations = {
      {"Files35", "hadoop-3.5-filesystem"},
      {"BareFiles35", "hadoop-3.5-filesystem", true},
      {"Files33", "hadoop-3.3-filesystem"},
      {"BareFiles33", "hadoop-3.3-filesystem", true},
      {"Files27", "hadoop-2.7-filesystem"},
      {"BareFiles27", "hadoop-2.7-filesystem", true},
      {"LevelDb35", "hadoop-3.5-leveldb"},
      {"LevelDb27", "hadoop-2.7-leveldb", false, false, true},
      {"SplitZooKeeper35", "hadoop-3.5-zookeeper-split"},
      {"ZooKeeper27", "hadoop-2.7-zookeeper", false, false, true},
      {"LiveZooKeeper35", "hadoop-3.5-zookeeper", false, true}};
  return configurations;
}

const std::vector<TargetRecord>& ListTargetRecords() {
  static const std::vector<TargetRecord> target_records = {
      {"Version", Kind::kVersion},
      {"Epoch", Kind::kEpoch},
      {"EndedApp", Kind::kApp, "succeeded"},
      {"RejectedApp", Kind::kApp, "rejected"},
      {"RunningApp", Kind::kApp, "running"},
      {"EndedAttempt", Kind::kAttempt, "succeeded", 1},
      {"RunningAttempt", Kind::kAttempt, "running", 1},
      {"EarlierAttempt", Kind::kAttempt, "running-third-attempt", 2},
      {"AmKeys", Kind::kAmKeys},
      {"Key", Kind::kKey, "", 1},
      {"Token", Kind::kToken, "", 1},
      {"Sequence", Kind::kSequence},
      {"Reservation", Kind::kReservation},
      {"CaCertificate", Kind::kCaCertificate},
      {"CaKey", Kind::kCaKey}};
  return target_records;
}

void InjectCorruption(CorruptionKind corruption, const std::string& path,
                      const TemporaryStore& store, std::mt19937& random) {
  std::string bytes = store.Read(path);
  // A sequence marker is an empty file.
  if (bytes.empty()) bytes = "marker";
  std::string truncated = bytes.substr(0, 1 + random() % (bytes.size() - 1));
  switch (corruption) {
    case CorruptionKind::kMissing:
      return store.Remove(path);
    case CorruptionKind::kEmpty:
      return store.Write(path, "");
    case CorruptionKind::kTruncatedAtRandomOffset:
      return store.Write(path, truncated);
    case CorruptionKind::kTruncatedAtFieldBoundary:
      return store.Write(
          path,
          store.ReadTruncatedAfterField(
              path, 1 + static_cast<int>(random() % (path.starts_with(yarn::kAppRoot) ? 6 : 1))));
    case CorruptionKind::kZeroed:
      return store.Write(path, std::string(bytes.size(), '\0'));
    case CorruptionKind::kRandom:
      std::ranges::generate(bytes, [&] { return static_cast<char>(random()); });
      return store.Write(path, bytes);
    case CorruptionKind::kBitFlipped: {
      const size_t offset = random() % bytes.size();
      return store.Write(path, FlipBit(bytes, offset, static_cast<int>(random() % 8)));
    }
    case CorruptionKind::kStrayCopy:
      return store.Write(path + ".bak", bytes);
    case CorruptionKind::kTruncatedStray:
      return store.Write(path + ".bak", truncated);
    case CorruptionKind::kNull:
      return store.Write(path, std::nullopt);
    case CorruptionKind::kTruncatedNew:
      return store.Write(path + ".new", truncated);
    case CorruptionKind::kPartialTmp:
      return store.Write(path + ".new.tmp", truncated);
    case CorruptionKind::kOnlyTmp:
    case CorruptionKind::kOnlyNew:
      store.Write(path + (corruption == CorruptionKind::kOnlyTmp ? ".tmp" : ".new"), bytes);
      return store.DeleteEntry(path);
    case CorruptionKind::kDirectory:
      store.Remove(path);
      return store.Write(path + "/inside", bytes);
  }
}

}  // namespace statefsck::test
