// The RM loads the token directory, each app directory and each reservation directory the same way:
// it renames every "X.new" to X, deletes every "*.tmp", and reads all other files, choosing a
// parser by name prefix. In the AM key and proxy CA directories it promotes ".new" and then reads
// fixed names. In the root it only reads fixed names.
#include "scanners/yarn/filesystem_layout.h"

#include <array>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"

namespace statefsck::yarn {
namespace {

constexpr std::string_view kAmKeysFile = "AMRMTokenSecretManagerNode";

constexpr std::array kFileSystemRoots = {
    RequiredDirectory{kAppRoot, Release::k2_7}, RequiredDirectory{kTokenRoot, Release::k2_7},
    RequiredDirectory{kAmKeysRoot, Release::k2_7},
    RequiredDirectory{kReservationRoot, Release::k2_10}, RequiredDirectory{kCaRoot, Release::k3_3}};

// `locate` classifies a name without its ".new" or ".tmp" suffix.
template <typename Locate>
PathInfo LocateStaged(std::string_view name, Locate locate) {
  const bool promoted = ConsumeSuffix(name, ".new");
  if (!name.ends_with(".tmp")) {
    PathInfo path_info = locate(name);
    if (promoted) path_info.stage = WriteStage::kPromoted;
    return path_info;
  }
  PathInfo path_info = locate(StripStageSuffix(name));
  if (!IsRecord(path_info.kind) || promoted) path_info = {};
  path_info.stage = WriteStage::kDiscarded;
  path_info.is_read_by_daemon = false;
  return path_info;
}

// `relative_path` is relative to a directory in which the RM reads every file.
template <typename Locate>
PathInfo LocateInReadDirectory(std::string_view relative_path, NodeType type, Locate locate) {
  const bool nested = relative_path.find('/') != std::string_view::npos;
  const std::string_view name = ConsumeUntil(relative_path, '/');
  if (ParseSidecarName(name)) return {.kind = nested ? Kind::kStructure : Kind::kStray};
  if (nested) {
    // The RM deletes "*.tmp" non-recursively, which fails on a non-empty directory.
    const bool blocks_deletion =
        name.ends_with(".tmp") && relative_path.find('/') == std::string_view::npos;
    return {.kind = blocks_deletion ? Kind::kFatalStray : Kind::kStructure};
  }
  PathInfo path_info = LocateStaged(name, locate);
  // Hadoop parses the part of a sidecar's name before a colon as a URI scheme.
  const bool unopenable = (type != NODE_FILE && type != NODE_ABSENT && type != NODE_LINK) ||
                          name.find(':') != std::string_view::npos;
  if (path_info.is_read_by_daemon && unopenable &&
      !(path_info.is_canonical && IsRecord(path_info.kind))) {
    path_info.kind = Kind::kFatalStray;
  }
  return path_info;
}

PathInfo LocateAppFile(std::string_view name, std::string_view directory) {
  if (name.starts_with("appattempt")) {
    PathInfo path_info = MakeAttemptInfo(name, directory);
    if (const auto id = path_info.is_canonical ? std::nullopt : ParseAttemptId(name)) {
      path_info.has_app = true;
      path_info.app = id->app;
    }
    return path_info;
  }
  if (!name.starts_with("application")) return {.is_read_by_daemon = true};
  PathInfo path_info = MakeAppInfo(name);
  if (!path_info.has_app) path_info = MakeAppInfo(directory);
  path_info.is_canonical = path_info.is_canonical && name == directory;
  return path_info;
}

// `relative_path` is relative to RMAppRoot or ReservationSystemRoot. The RM lists each child as a
// directory, and listing a file returns that file.
template <typename Locate>
PathInfo LocateInParentDirectory(std::string_view relative_path, NodeType type,
                                 PathInfo directory_info, Locate locate) {
  std::string_view child_path = relative_path;
  const std::string_view directory = ConsumeUntil(child_path, '/');
  if (ParseSidecarName(directory))
    return {.kind = child_path.empty() ? Kind::kStray : Kind::kStructure};
  if (!child_path.empty()) {
    return LocateInReadDirectory(child_path, type,
                                 [&](std::string_view name) { return locate(name, directory); });
  }
  if (type == NODE_DIRECTORY) return directory_info;
  // The RM renames the file, and then lists the old name.
  if (directory.ends_with(".new") && type != NODE_ABSENT) return {.kind = Kind::kFatalStray};
  return LocateInReadDirectory(directory, type, [&](std::string_view name) {
    PathInfo file_info = locate(name, "");
    file_info.is_canonical = false;
    return file_info;
  });
}

PathInfo LocateBelowAppRoot(std::string_view relative_path, NodeType type) {
  PathInfo directory;
  if (type == NODE_DIRECTORY) {
    directory = MakeAppInfo(relative_path);
    directory.kind = directory.is_canonical ? Kind::kAppDirectory : Kind::kStray;
  }
  return LocateInParentDirectory(relative_path, type, directory, LocateAppFile);
}

PathInfo LocateTokenFile(std::string_view name) {
  if (Consume(name, kKeyPrefix)) return MakeNumberedInfo(Kind::kKey, name);
  if (Consume(name, kTokenPrefix)) return MakeNumberedInfo(Kind::kToken, name);
  if (!Consume(name, kMarkerPrefix)) return {.is_read_by_daemon = true};
  const auto number = ParseJavaInteger<int32_t>(ConsumeUntil(name, '_'));
  return {.kind = number ? Kind::kMarker : Kind::kFatalStray, .number = number.value_or(0)};
}

PathInfo LocateFixedName(std::string_view root_name, std::string_view name) {
  if (root_name == kAmKeysRoot && name == kAmKeysFile) return MakeRecordInfo(Kind::kAmKeys);
  return LocateFixedKey(JoinPath(root_name, name)).value_or(PathInfo());
}

PathInfo LocateInRoot(std::string_view name, NodeType type) {
  const std::string_view record = StripStageSuffix(name);
  if (record == kVersionPath || record == kEpochPath) {
    PathInfo path_info = MakeRecordInfo(record == kEpochPath ? Kind::kEpoch : Kind::kVersion);
    if (record == name) return path_info;
    // The RM uses these temporary names for its next update of the record.
    if (type == NODE_DIRECTORY && record == kEpochPath) return {.kind = Kind::kFatalStray};
    path_info.stage = WriteStage::kDiscarded;
    path_info.is_read_by_daemon = false;
    return path_info;
  }
  const auto* root = std::ranges::find(kFileSystemRoots, name, &RequiredDirectory::path);
  if (root == kFileSystemRoots.end() || type == NODE_ABSENT) return {};
  const bool usable = type == NODE_DIRECTORY || type == NODE_LINK;
  return MakeRecordInfo(usable ? Kind::kRoot : Kind::kFatalStray, root->min_release);
}

}  // namespace

PathInfo FileSystemLayout::Locate(std::string_view path, NodeType type) const {
  if (path.empty()) return MakeRecordInfo(Kind::kStructure);
  const std::string_view root_name = ConsumeUntil(path, '/');
  if (path.empty()) return LocateInRoot(root_name, type);
  if (root_name == kAppRoot) return LocateBelowAppRoot(path, type);
  if (root_name == kTokenRoot) return LocateInReadDirectory(path, type, LocateTokenFile);
  if (root_name == kReservationRoot) {
    PathInfo path_info = LocateInParentDirectory(
        path, type, MakeRecordInfo(Kind::kStructure),
        [](std::string_view name, std::string_view /*plan*/) { return MakeReservationInfo(name); });
    path_info.min_release = Release::k2_10;
    return path_info;
  }
  if ((root_name != kAmKeysRoot && root_name != kCaRoot) ||
      path.find('/') != std::string_view::npos) {
    return {.kind = Kind::kStructure};
  }
  return LocateStaged(path,
                      [&](std::string_view name) { return LocateFixedName(root_name, name); });
}

std::vector<std::string> FileSystemLayout::GetCanonicalPaths(const RecordId& id) const {
  if (id.kind == Kind::kAmKeys) return {JoinPath(kAmKeysRoot, kAmKeysFile)};
  if (id.kind == Kind::kSequence) return {};
  return {id.kind == Kind::kApp ? JoinPath(GetDefaultPath(id), ToString(id.app))
                                : GetDefaultPath(id)};
}

const LoaderTraits& FileSystemLayout::GetLoaderTraits() const {
  static constexpr LoaderTraits kLoaderTraits{.is_identified_by_content = true,
                                              .checks_attempt_names = false,
                                              .minor_version_2_7 = 2,
                                              .minor_version = 3,
                                              .roots = kFileSystemRoots};
  return kLoaderTraits;
}

std::vector<std::string> FileSystemLayout::ListCopyPaths(const std::string& canonical_path) const {
  return {canonical_path + ".new", canonical_path, canonical_path + ".new.tmp",
          canonical_path + ".tmp"};
}

std::string_view FileSystemLayout::GetAttemptsParent(std::string_view app_path) const {
  return GetParentPath(app_path);
}

}  // namespace statefsck::yarn
