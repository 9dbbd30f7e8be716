#pragma once

#include <mutex>
#include <set>

#include "scanners/core/arena.h"
#include "scanners/core/source.h"

namespace statefsck {

// The revisions that remain in a source's storage files.
class RevisionHistory {
 public:
  // Loads the revisions of the paths that `is_requested` accepts, or of all if it is null.
  explicit RevisionHistory(
      const Source& source,
      const std::function<bool(std::string_view path)>& is_requested = nullptr);

  // By path, and then oldest first.
  std::span<const Revision> GetAll() const { return revisions_; }
  std::span<const Revision> GetRevisions(std::string_view path) const;

 private:
  ArenaPool pool_;
  std::set<std::shared_ptr<const Blob>> files_;
  std::vector<Revision> revisions_;
};

// Formats a zxid in hex, and a LevelDB sequence number in decimal.
std::string FormatRevisionNumber(const Revision& revision, Backend backend);

// A recursive delete, which spans many transactions.
struct SubtreeDeletion {
  int64_t last_intact_zxid;  // The zxid before the first deletion.
  int64_t time;
};

// Returns the latest recursive delete that removed `root`.
std::optional<SubtreeDeletion> FindLastDeletion(const Source& source, std::string_view root);

// The previous versions of a store's records, loaded on the first lookup.
class PreviousVersionIndex {
 public:
  // If `path_filter` is set, only the paths that it accepts are loaded, to save memory.
  explicit PreviousVersionIndex(const Source& store,
                                std::function<bool(std::string_view path)> path_filter = nullptr)
      : store_(store), path_filter_(std::move(path_filter)) {}

  // Newest first. Excludes versions from before the store's last recursive delete, or the record's
  // last re-creation.
  std::vector<Revision> GetRevisions(std::string_view path);

 private:
  const Source& store_;
  std::function<bool(std::string_view)> path_filter_;
  std::once_flag load_flag_;
  std::optional<RevisionHistory> history_;
};

}  // namespace statefsck
