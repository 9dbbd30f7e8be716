#include "scanners/yarn/inventory.h"

#include "formats/path.h"

namespace statefsck::yarn {

AppRecordGroup Inventory::FindAppGroup(AppId id) const {
  const auto found = std::ranges::lower_bound(groups, id, {}, &AppRecordGroup::id);
  return found != groups.end() && found->id == id ? *found : AppRecordGroup{id};
}

bool Inventory::IsUnreadable(std::string_view path) const {
  const std::string prefix = std::string(path) + "/";
  const auto descendant =
      std::ranges::lower_bound(first_unreadable_path, prefix, {}, &UnreadableEntry::path);
  if (descendant != first_unreadable_path.end() && (*descendant)->path.starts_with(prefix))
    return true;
  for (;; path = GetParentPath(path)) {
    if (std::ranges::binary_search(first_unreadable_path, path, {}, &UnreadableEntry::path))
      return true;
    if (path.empty()) return false;
  }
}

bool Inventory::WasStarted() const {
  if (!apps.empty() || !app_directories.empty() || !markers.empty()) return true;
  bool started = false;
  ForEachRecord([&](const Record& record) {
    started =
        started || (IsRecord(record.path_info.kind) && record.decode_error != DecodeError::kNull);
  });
  return started;
}

}  // namespace statefsck::yarn
