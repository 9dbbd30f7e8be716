#include "scanners/yarn/leveldb_layout.h"

namespace statefsck::yarn {

// The RM seeks to each known key prefix, and never reads the other keys.
PathInfo LevelDbLayout::Locate(std::string_view path, NodeType /*type*/) const {
  std::string_view relative_path = path;
  const std::string_view root_name = ConsumeUntil(relative_path, '/');
  if (root_name == kAppRoot && relative_path.starts_with("application")) {
    const bool nested = relative_path.find('/') != std::string_view::npos;
    const std::string_view app = ConsumeUntil(relative_path, '/');
    if (nested && !relative_path.starts_with("appattempt")) return {};
    const PathInfo path_info = nested ? MakeAttemptInfo(relative_path, app) : MakeAppInfo(app);
    if (path_info.has_app) return path_info;
    return nested ? PathInfo() : MakeRecordInfo(Kind::kFatalStray);
  }
  if (root_name == kTokenRoot && Consume(relative_path, kKeyPrefix))
    return MakeNumberedInfo(Kind::kKey, relative_path);
  if (root_name == kTokenRoot && Consume(relative_path, kTokenPrefix))
    return MakeNumberedInfo(Kind::kToken, relative_path);
  if (root_name == kReservationRoot) {
    ConsumeUntil(relative_path, '/');
    if (!relative_path.empty() && relative_path.find('/') == std::string_view::npos)
      return MakeReservationInfo(relative_path);
  }
  return LocateFixedKey(path).value_or(PathInfo());
}

const LoaderTraits& LevelDbLayout::GetLoaderTraits() const {
  static constexpr LoaderTraits kLoaderTraits{.is_identified_by_content = false,
                                              .checks_attempt_names = true,
                                              .minor_version_2_7 = 0,
                                              .minor_version = 1};
  return kLoaderTraits;
}

}  // namespace statefsck::yarn
