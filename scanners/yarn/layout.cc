#include "scanners/yarn/layout.h"

#include <algorithm>
#include <array>

#include "formats/path.h"
#include "scanners/yarn/filesystem_layout.h"
#include "scanners/yarn/leveldb_layout.h"
#include "scanners/yarn/zookeeper_layout.h"

namespace statefsck::yarn {

namespace {

struct FixedKey {
  std::string_view path;
  Kind kind;
  Release min_release = Release::k2_7;
};

constexpr std::array kFixedKeys = {
    FixedKey{kVersionPath, Kind::kVersion},
    FixedKey{kEpochPath, Kind::kEpoch},
    FixedKey{kAmKeysRoot, Kind::kAmKeys},
    FixedKey{kSequencePath, Kind::kSequence},
    FixedKey{kCaCertificatePath, Kind::kCaCertificate, Release::k3_3},
    FixedKey{kCaKeyPath, Kind::kCaKey, Release::k3_3}};

}  // namespace

const Layout& GetLayout(Backend backend) {
  static const FileSystemLayout kFileSystem;
  static const ZooKeeperLayout kZooKeeper;
  static const LevelDbLayout kLevelDb;
  return *std::array<const Layout*, 3>{&kFileSystem, &kZooKeeper, &kLevelDb}.at(
      static_cast<size_t>(backend));
}

std::string_view StripStageSuffix(std::string_view path) {
  ConsumeSuffix(path, ".tmp");
  ConsumeSuffix(path, ".new");
  return path;
}

RecordId GetRecordId(std::string_view path, const PathInfo& path_info) {
  RecordId id{.kind = path_info.kind, .app = path_info.app, .number = path_info.number};
  if (path_info.kind == Kind::kReservation) {
    id.reservation = GetRelativePath(StripStageSuffix(path), kReservationRoot);
  }
  return id;
}

PathInfo MakeRecordInfo(Kind kind, Release min_release) {
  return {
      .kind = kind, .is_read_by_daemon = true, .is_canonical = true, .min_release = min_release};
}

PathInfo MakeAppInfo(std::string_view name) {
  PathInfo path_info{.kind = Kind::kApp, .is_read_by_daemon = true};
  if (const std::optional<AppId> id = ParseAppId(name, &path_info.is_canonical)) {
    path_info.has_app = true;
    path_info.app = *id;
  }
  return path_info;
}

PathInfo MakeAttemptInfo(std::string_view name, std::string_view app_name) {
  PathInfo path_info = MakeAppInfo(app_name);
  path_info.kind = Kind::kAttempt;
  bool is_exact = false;
  const std::optional<AttemptId> id = ParseAttemptId(name, &is_exact);
  path_info.is_canonical =
      path_info.is_canonical && is_exact && id->app == path_info.app && id->number > 0;
  if (id) path_info.number = id->number;
  return path_info;
}

PathInfo MakeNumberedInfo(Kind kind, std::string_view digits) {
  const std::optional<int32_t> number = ParseInteger<int32_t>(digits);
  return {.kind = kind,
          .is_read_by_daemon = true,
          .is_canonical = number && std::to_string(*number) == digits,
          .number = number.value_or(0)};
}

PathInfo MakeReservationInfo(std::string_view name) {
  return MakeRecordInfo(IsReservationId(name) ? Kind::kReservation : Kind::kFatalStray,
                        Release::k2_10);
}

std::optional<PathInfo> LocateFixedKey(std::string_view path) {
  const auto* key = std::ranges::find(kFixedKeys, path, &FixedKey::path);
  if (key == kFixedKeys.end()) return std::nullopt;
  return MakeRecordInfo(key->kind, key->min_release);
}

std::string GetDefaultPath(const RecordId& id) {
  switch (id.kind) {
    case Kind::kApp:
      return JoinPath(kAppRoot, ToString(id.app));
    case Kind::kAttempt:
      return JoinPath(JoinPath(kAppRoot, ToString(id.app)), ToString(AttemptId{id.app, id.number}));
    case Kind::kKey:
      return JoinPath(kTokenRoot, std::string(kKeyPrefix) + std::to_string(id.number));
    case Kind::kToken:
      return JoinPath(kTokenRoot, std::string(kTokenPrefix) + std::to_string(id.number));
    case Kind::kReservation:
      return JoinPath(kReservationRoot, id.reservation);
    default:
      return std::string(std::ranges::find(kFixedKeys, id.kind, &FixedKey::kind)->path);
  }
}

pb::Version ChooseVersion(const LoaderTraits& traits, Releases writers) {
  pb::Version version;
  version.set_major_number(1);
  version.set_minor_number(writers.newest == Release::k2_7 ? traits.minor_version_2_7
                                                           : traits.minor_version);
  return version;
}

}  // namespace statefsck::yarn
