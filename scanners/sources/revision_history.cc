#include "scanners/sources/revision_history.h"

#include <fmt/format.h>

#include <map>

#include "formats/path.h"

namespace statefsck {

RevisionHistory::RevisionHistory(const Source& source,
                                 const std::function<bool(std::string_view)>& is_requested) {
  Arena arena(pool_);
  std::mutex revisions_mutex;
  source.WalkRevisions([&](Revision revision, const std::shared_ptr<const Blob>& file) {
    if (is_requested && !is_requested(revision.path)) return;
    const std::scoped_lock lock(revisions_mutex);
    revision.path = arena.Keep(revision.path);
    if (file) {
      files_.insert(file);
    } else if (revision.data) {
      revision.data = arena.Keep(*revision.data);
    }
    revisions_.push_back(revision);
  });
  const auto key = [](const Revision& item) {
    return std::tie(item.path, item.number, item.deleted);
  };
  std::ranges::stable_sort(revisions_, {}, key);
  // A write can be in a log and in several snapshots.
  revisions_.erase(std::ranges::unique(revisions_, {}, key).begin(), revisions_.end());
}

std::span<const Revision> RevisionHistory::GetRevisions(std::string_view path) const {
  return std::ranges::equal_range(revisions_, path, {}, &Revision::path);
}

std::string FormatRevisionNumber(const Revision& revision, Backend backend) {
  return backend == Backend::kZooKeeper ? fmt::format("{:#x}", revision.number)
                                        : std::to_string(revision.number);
}

// Assumes that a recursive delete has its own session, which deletes nothing else below `root`.
std::optional<SubtreeDeletion> FindLastDeletion(const Source& source, std::string_view root) {
  if (source.GetBackend() != Backend::kZooKeeper) return std::nullopt;
  std::optional<SubtreeDeletion> deletion;
  std::map<int64_t, int64_t> first_deletion;
  source.WalkRevisions([&](const Revision& revision, const std::shared_ptr<const Blob>& /*file*/) {
    if (!revision.deleted || !IsWithin(revision.path, root)) return;
    const int64_t first =
        first_deletion.try_emplace(revision.session, revision.number).first->second;
    if (revision.path != root) return;
    deletion = {first - 1, revision.time};
    first_deletion.clear();
  });
  return deletion;
}

std::vector<Revision> PreviousVersionIndex::GetRevisions(std::string_view path) {
  std::call_once(load_flag_, [&] { history_.emplace(store_, path_filter_); });
  int64_t root_deletion_number = 0;
  for (const Revision& revision : history_->GetRevisions(""))
    root_deletion_number = revision.deleted ? revision.number : root_deletion_number;
  std::vector<Revision> values;
  const std::span<const Revision> all = history_->GetRevisions(path);
  for (auto it = all.rbegin(); it != all.rend() && it->number > root_deletion_number; ++it) {
    if (it->deleted && it != all.rbegin()) break;
    if (it->data) values.push_back(*it);
  }
  return values;
}

}  // namespace statefsck
