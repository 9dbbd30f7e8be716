#include "scanners/yarn/zookeeper_layout.h"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <array>

#include "formats/path.h"

namespace statefsck::yarn {
namespace {

constexpr std::string_view kKeysRoot = "RMDTSecretManagerRoot/RMDTMasterKeysRoot";
constexpr std::string_view kTokensRoot = "RMDTSecretManagerRoot/RMDelegationTokensRoot";
constexpr std::string_view kSplitAppsRoot = "RMAppRoot/HIERARCHIES";
constexpr int kMaxSplitIndex = 4;

constexpr std::array kZooKeeperRoots = {RequiredDirectory{kAppRoot, Release::k2_7},
                                        RequiredDirectory{kTokenRoot, Release::k2_7},
                                        RequiredDirectory{kKeysRoot, Release::k2_7},
                                        RequiredDirectory{kTokensRoot, Release::k2_7},
                                        RequiredDirectory{kAmKeysRoot, Release::k2_7},
                                        RequiredDirectory{kReservationRoot, Release::k2_10},
                                        RequiredDirectory{kCaRoot, Release::k3_3}};

const PathInfo kIgnoredZnodeInfo{.kind = Kind::kStructure};

// The RM skips an unknown znode and all its descendants.
PathInfo MakeUnknownZnodeInfo(std::string_view child_path) {
  return child_path.empty() ? PathInfo() : kIgnoredZnodeInfo;
}

PathInfo LocateInApp(std::string_view app_name, std::string_view child_path) {
  PathInfo app = MakeAppInfo(app_name);
  if (!app.has_app)
    return child_path.empty() ? MakeRecordInfo(Kind::kFatalStray) : kIgnoredZnodeInfo;
  if (child_path.empty()) return app;
  const std::string_view child = ConsumeUntil(child_path, '/');
  const bool is_attempt = child.starts_with("appattempt");
  if (is_attempt && child_path.empty()) return MakeAttemptInfo(child, app_name);
  const bool blocks_deletion =
      is_attempt ? child_path.find('/') == std::string_view::npos : child_path.empty();
  return blocks_deletion ? PathInfo{.kind = Kind::kUndeletableStray} : kIgnoredZnodeInfo;
}

PathInfo LocateToken(std::string_view name, std::string_view child_path) {
  if (!child_path.empty()) return kIgnoredZnodeInfo;
  return MakeNumberedInfo(Kind::kToken, name.substr(kTokenPrefix.size()));
}

// `relative_path` is "K/HEAD/TAIL/...", and `locate` receives the concatenation of HEAD and TAIL.
template <typename Locate>
PathInfo LocateSplit(std::string_view relative_path, std::string_view prefix, Locate locate) {
  const std::string_view level = ConsumeUntil(relative_path, '/');
  const int split = level.size() == 1 ? level[0] - '0' : 0;
  if (split < 1 || split > kMaxSplitIndex) return MakeUnknownZnodeInfo(relative_path);
  const std::string_view head = ConsumeUntil(relative_path, '/');
  if (!head.empty() && !head.starts_with(prefix)) return MakeUnknownZnodeInfo(relative_path);
  const std::string_view tail = ConsumeUntil(relative_path, '/');
  if (tail.empty()) return MakeRecordInfo(Kind::kStructure, Release::k2_10);
  PathInfo path_info = locate(std::string(head) + std::string(tail), relative_path);
  path_info.is_canonical = path_info.is_canonical && std::ssize(tail) == split;
  path_info.split = static_cast<uint8_t>(split);
  path_info.min_release = Release::k2_10;
  return path_info;
}

PathInfo LocatePaddedToken(std::string_view name, std::string_view child_path) {
  PathInfo path_info = LocateToken(name, child_path);
  path_info.is_canonical =
      path_info.is_read_by_daemon && name == fmt::format("{}{:04}", kTokenPrefix, path_info.number);
  return path_info;
}

// If `path` is below `directory`, removes that prefix from `path` and returns true.
bool ConsumeDirectoryPrefix(std::string_view& path, std::string_view directory) {
  if (!IsWithin(path, directory) || path.size() == directory.size()) return false;
  path = GetRelativePath(path, directory);
  return true;
}

PathInfo LocateBelowRoots(std::string_view path) {
  if (ConsumeDirectoryPrefix(path, kSplitAppsRoot))
    return LocateSplit(path, "application", LocateInApp);
  if (ConsumeDirectoryPrefix(path, kAppRoot)) {
    const std::string_view name = ConsumeUntil(path, '/');
    return name.starts_with("application") ? LocateInApp(name, path) : MakeUnknownZnodeInfo(path);
  }
  if (ConsumeDirectoryPrefix(path, kKeysRoot)) {
    std::string_view name = ConsumeUntil(path, '/');
    if (!path.empty()) return kIgnoredZnodeInfo;
    return Consume(name, kKeyPrefix) ? MakeNumberedInfo(Kind::kKey, name)
                                     : PathInfo{.is_read_by_daemon = true};
  }
  if (ConsumeDirectoryPrefix(path, kTokensRoot)) {
    if (!path.starts_with(kTokenPrefix)) return LocateSplit(path, kTokenPrefix, LocatePaddedToken);
    const std::string_view name = ConsumeUntil(path, '/');
    return LocateToken(name, path);
  }
  if (ConsumeDirectoryPrefix(path, kReservationRoot)) {
    ConsumeUntil(path, '/');
    if (path.empty()) return MakeRecordInfo(Kind::kStructure, Release::k2_10);
    return path.find('/') == std::string_view::npos ? MakeReservationInfo(path) : kIgnoredZnodeInfo;
  }
  const std::string_view parent = GetParentPath(path);
  return parent.empty() || parent == kTokenRoot || parent == kCaRoot ? PathInfo()
                                                                     : kIgnoredZnodeInfo;
}

std::vector<std::string> GetSplitPaths(std::string_view root, std::string_view name) {
  std::vector<std::string> canonical_paths;
  canonical_paths.reserve(kMaxSplitIndex + 1);
  for (int split = kMaxSplitIndex; split > 0; --split) {
    const size_t head = name.size() - split;
    canonical_paths.push_back(fmt::format(FMT_COMPILE("{}/{}/{}/{}"), root, split,
                                          name.substr(0, head), name.substr(head)));
  }
  return canonical_paths;
}

}  // namespace

PathInfo ZooKeeperLayout::Locate(std::string_view path, NodeType /*type*/) const {
  if (const std::optional<PathInfo> path_info = LocateFixedKey(path)) return *path_info;
  if (path.empty()) return MakeRecordInfo(Kind::kStructure);
  if (path == kSplitAppsRoot) return MakeRecordInfo(Kind::kRoot, Release::k2_10);
  // The RM creates and deletes this znode within each write, and removes a stale one.
  if (path == "RM_ZK_FENCING_LOCK") return kIgnoredZnodeInfo;
  const auto* root = std::ranges::find(kZooKeeperRoots, path, &RequiredDirectory::path);
  return root != kZooKeeperRoots.end() ? MakeRecordInfo(Kind::kRoot, root->min_release)
                                       : LocateBelowRoots(path);
}

std::vector<std::string> ZooKeeperLayout::GetCanonicalPaths(const RecordId& id) const {
  std::vector<std::string> canonical_paths;
  if (id.kind == Kind::kApp || id.kind == Kind::kAttempt) {
    canonical_paths = GetSplitPaths(kSplitAppsRoot, ToString(id.app));
    canonical_paths.push_back(JoinPath(kAppRoot, ToString(id.app)));
    for (std::string& canonical_path : canonical_paths) {
      if (id.kind == Kind::kAttempt)
        canonical_path = JoinPath(canonical_path, ToString(AttemptId{id.app, id.number}));
    }
  } else if (id.kind == Kind::kToken) {
    canonical_paths = GetSplitPaths(kTokensRoot, fmt::format("{}{:04}", kTokenPrefix, id.number));
    canonical_paths.push_back(fmt::format("{}/{}{}", kTokensRoot, kTokenPrefix, id.number));
  } else if (id.kind == Kind::kKey) {
    canonical_paths = {fmt::format("{}/{}{}", kKeysRoot, kKeyPrefix, id.number)};
  } else {
    canonical_paths = {GetDefaultPath(id)};
  }
  return canonical_paths;
}

const LoaderTraits& ZooKeeperLayout::GetLoaderTraits() const {
  static constexpr LoaderTraits kLoaderTraits{.is_identified_by_content = false,
                                              .checks_attempt_names = false,
                                              .minor_version_2_7 = 2,
                                              .minor_version = 5,
                                              .roots = kZooKeeperRoots};
  return kLoaderTraits;
}

}  // namespace statefsck::yarn
