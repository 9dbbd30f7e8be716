#include "scanners/discovery/backup_series.h"

#include <set>

#include "formats/zookeeper/exports.h"
#include "formats/zookeeper/snapshot.h"
#include "scanners/core/error.h"

namespace statefsck {
namespace {

bool HasArchiveExtension(std::string_view name) {
  constexpr std::array<std::string_view, 9> kExtensions = {
      ".tar", ".tar.gz", ".tgz", ".tar.xz", ".txz", ".tar.zst", ".tar.bz2", ".tbz2", ".zip"};
  return !GetBaseName(name).starts_with("._") &&
         std::ranges::any_of(kExtensions,
                             [&](std::string_view end) { return name.ends_with(end); });
}

bool IsSavedTreeFile(const SourceDirectory& top, const std::string& path) {
  try {
    const auto file = top.files->Open(path);
    return file->GetBytes().starts_with(zookeeper::kSnapshotMagic) ||
           zookeeper::HasExportHeader(file->GetBytes());
  } catch (const Error&) {
    return true;  // Treat it as a backup, so that opening it as a location reports the error.
  }
}

}  // namespace

std::string GetSeriesKey(std::string_view path) {
  std::string series(path);
  std::ranges::replace_if(series, [](char c) { return c >= '0' && c <= '9'; }, '0');
  return series;
}

BackupSearchResult FindBackups(const SourceDirectory& top,
                               std::span<const StorageCandidate> candidates,
                               std::span<const Child> others) {
  std::set<std::string_view> paths_with_store;
  const auto mark_ancestors = [&](std::string_view path) {
    for (; path.size() > top.path.size(); path = GetParentPath(path)) paths_with_store.insert(path);
  };
  const auto format_path = [&](std::string_view path) {
    return std::string(top.display_path.ends_with('/') ? top.display_path : top.display_path + "/")
        .append(GetRelativePath(path, top.path));
  };
  for (const StorageCandidate& candidate : candidates) mark_ancestors(candidate.directory.path);
  BackupSearchResult backups;
  for (const auto& [path, type] : others) {
    if (type == NODE_FILE && (HasArchiveExtension(path) ||
                              (GetParentPath(path) == top.path && IsSavedTreeFile(top, path)))) {
      backups.files.push_back(format_path(path));
      mark_ancestors(path);
    }
  }
  std::set<std::string> series;
  for (const std::string_view path : paths_with_store) series.insert(GetSeriesKey(path));
  for (const auto& [path, type] : others) {
    if (!paths_with_store.contains(path) &&
        (GetParentPath(path) == top.path || paths_with_store.contains(GetParentPath(path))) &&
        series.contains(GetSeriesKey(path)))
      backups.empty_backups.push_back(format_path(path));
  }
  std::ranges::sort(backups.files);
  std::ranges::sort(backups.empty_backups);
  return backups;
}

}  // namespace statefsck
