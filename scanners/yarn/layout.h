#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/path.h"
#include "formats/yarn/ids.h"
#include "formats/yarn/release.h"
#include "scanners/core/source.h"

namespace statefsck::yarn {

inline constexpr std::string_view kFileSystemRoot = "FSRMStateRoot";
inline constexpr std::string_view kZooKeeperRoot = "ZKRMStateRoot";
inline constexpr std::string_view kLevelDbRoot = "yarn-rm-state";
inline constexpr std::string_view kVersionPath = "RMVersionNode";
inline constexpr std::string_view kEpochPath = "EpochNode";
inline constexpr std::string_view kAppRoot = "RMAppRoot";
inline constexpr std::string_view kTokenRoot = "RMDTSecretManagerRoot";
inline constexpr std::string_view kAmKeysRoot = "AMRMTokenSecretManagerRoot";
inline constexpr std::string_view kReservationRoot = "ReservationSystemRoot";
inline constexpr std::string_view kCaRoot = "ProxyCARoot";
inline constexpr std::string_view kCaCertificatePath = "ProxyCARoot/caCert";
inline constexpr std::string_view kCaKeyPath = "ProxyCARoot/caPrivateKey";
inline constexpr std::string_view kSequencePath = "RMDTSecretManagerRoot/RMDTSequentialNumber";
// A copy to a running ZooKeeper creates this first and deletes it last. It blocks RM startup.
inline constexpr std::string_view kCopyGuard = "RMAppRoot/application_unfinished_copy";
inline constexpr std::string_view kMarkerPrefix = "RMDTSequenceNumber_";
inline constexpr std::string_view kKeyPrefix = "DelegationKey_";
inline constexpr std::string_view kTokenPrefix = "RMDelegationToken_";

// How the ResourceManager interprets an entry.
enum class Kind : uint8_t {
  kVersion,
  kEpoch,
  kApp,
  kAttempt,
  kAmKeys,
  kKey,
  kToken,
  kSequence,
  kReservation,
  kCaCertificate,
  kCaKey,
  // The rest are not records.
  kMarker,        // A file whose name contains the last token sequence number.
  kRoot,          // A directory that the RM creates at every start.
  kAppDirectory,  // Contains the records of one app.
  kStructure,     // Any other layout directory, and any descendant of a stray.
  kStray,
  kFatalStray,
  kUndeletableStray,
};

inline bool IsRecord(Kind kind) { return kind <= Kind::kCaKey; }

// Whether a store can have several records of the kind.
inline bool IsNumbered(Kind kind) {
  return kind == Kind::kApp || kind == Kind::kAttempt || kind == Kind::kKey ||
         kind == Kind::kToken || kind == Kind::kReservation;
}

// An entry's stage in an interrupted write.
enum class WriteStage : uint8_t {
  kInPlace,
  kPromoted,   // "X.new", which replaces X unchecked when the RM starts.
  kDiscarded,  // "X.tmp", or an "X.new" where the RM does not look for one.
};

// The classification of an entry, derived from its path.
struct PathInfo {
  Kind kind = Kind::kStray;
  WriteStage stage = WriteStage::kInPlace;
  bool is_read_by_daemon = false;  // The RM reads its bytes.
  bool is_canonical = false;  // The RM itself would use this path, apart from the stage's suffix.
  bool has_app = false;
  Release min_release = Release::k2_7;  // Older releases do not read this path.
  uint8_t split = 0;                    // ZooKeeper split index. The highest takes precedence.
  int32_t number = 0;                   // Of an attempt, key, token or marker.
  AppId app;
};

// Identifies a record independently of its path.
struct RecordId {
  Kind kind;
  AppId app;
  int32_t number = 0;
  std::string reservation;  // "plan/id".
};

struct RequiredDirectory {
  std::string_view path;
  Release min_release;
};

// The differences between the backends' loaders.
struct LoaderTraits {
  bool is_identified_by_content;  // Never compares an app's or attempt's id with its name.
  bool checks_attempt_names;      // Fails if an attempt's id differs from its name.
  int minor_version_2_7;
  int minor_version;
  std::span<const RequiredDirectory> roots;
};

// Maps between records and paths for one backend.
class Layout {
 public:
  virtual ~Layout() = default;

  virtual PathInfo Locate(std::string_view path, NodeType type) const = 0;

  // Returns the paths at which the RM would find record `id`, highest precedence first. The last is
  // the path for a new record. Empty if the backend has no such record.
  virtual std::vector<std::string> GetCanonicalPaths(const RecordId& id) const = 0;

  virtual const LoaderTraits& GetLoaderTraits() const = 0;

  // Returns the paths that may contain a copy of the record at `canonical_path`, highest precedence
  // first.
  virtual std::vector<std::string> ListCopyPaths(const std::string& canonical_path) const {
    return {canonical_path};
  }

  // Returns the parent path of an app's attempts, given the path of the app record.
  virtual std::string_view GetAttemptsParent(std::string_view app_path) const { return app_path; }
};

const Layout& GetLayout(Backend backend);

// Returns `path` without its ".new" and ".tmp" suffixes.
std::string_view StripStageSuffix(std::string_view path);

RecordId GetRecordId(std::string_view path, const PathInfo& path_info);

// For Layout implementations: classify names that are the same on every backend. `is_canonical` is
// set if the name is exactly what the RM would write.
PathInfo MakeRecordInfo(Kind kind, Release min_release = Release::k2_7);
PathInfo MakeAppInfo(std::string_view name);
PathInfo MakeAttemptInfo(std::string_view name, std::string_view app_name);
PathInfo MakeNumberedInfo(Kind kind, std::string_view digits);
PathInfo MakeReservationInfo(std::string_view name);
// Classifies a record that has the same fixed path on ZooKeeper and LevelDB; otherwise nullopt.
std::optional<PathInfo> LocateFixedKey(std::string_view path);
// The path of a record in LevelDB. The other backends differ from it for only a few kinds.
std::string GetDefaultPath(const RecordId& id);

// Returns the version record that the releases `writers` store on a backend.
pb::Version ChooseVersion(const LoaderTraits& traits, Releases writers);

}  // namespace statefsck::yarn
