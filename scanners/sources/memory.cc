#include "scanners/sources/memory.h"

#include "scanners/core/error.h"
#include "scanners/core/parallel.h"
#include "scanners/sources/storage.h"

namespace statefsck {
namespace {

// Open() still returns an oversized file, which snapshots require.
Entry ApplySizeLimit(Entry entry) {
  if (entry.data.value_or("").size() > kMaxRecordSize) {
    entry.data.reset();
    entry.fault = FAULT_TOO_LARGE;
    entry.fault_detail = "File too large";
  }
  return entry;
}

}  // namespace

MemorySource::MemorySource(Backend backend)
    : backend_(backend), shards_(kMaxWorkerCount, {Arena(pool_)}) {}

void MemorySource::Add(const Entry& entry, int worker) {
  Shard& shard = shards_[worker];
  Entry& stored = *shard.arena.CreateObject<Entry>(entry);
  for (std::string_view* text : {&stored.path, &stored.fault_detail, &stored.acl, &stored.metadata,
                                 &stored.sidecar_metadata}) {
    *text = shard.arena.Keep(*text);
  }
  if (stored.data && owners_.empty()) stored.data = shard.arena.Keep(*stored.data);
  if (stored.sidecar && owners_.empty()) stored.sidecar = shard.arena.Keep(*stored.sidecar);
  if (stored.type == NODE_ZNODE && stored.acl.empty()) stored.acl = default_acl_;
  if (stored.fault != FAULT_NONE) has_faults_ = true;
  shard.entries.push_back(&stored);
}

void MemorySource::MergeShards() {
  const auto by_path = [](const Entry* a, const Entry* b) { return a->path < b->path; };
  ParallelFor(
      shards_.size(), shards_[1].entries.size() > 1000 ? 1 : shards_.size(),
      [&](int /*worker*/, size_t i) { std::ranges::stable_sort(shards_[i].entries, by_path); });
  for (Shard& shard : shards_) {
    const auto middle = entries_.insert(entries_.end(), shard.entries.begin(), shard.entries.end());
    std::inplace_merge(entries_.begin(), middle, entries_.end(), by_path);
    shard.entries = {};
  }
  size_t count = 0;
  for (const Entry* entry : entries_) {
    if (count == 0 || entries_[count - 1]->path != entry->path) {
      entries_[count++] = entry;
      continue;
    }
    auto& existing = const_cast<Entry&>(*entries_[count - 1]);
    const auto sidecar = entry->sidecar ? entry->sidecar : existing.sidecar;
    if (entry->type != NODE_ABSENT) existing = *entry;
    existing.sidecar = sidecar;
  }
  entries_.resize(count);
}

void MemorySource::Finalize() {
  MergeShards();
  if (backend_ == Backend::kLevelDb) return;
  const NodeType type = backend_ == Backend::kZooKeeper ? NODE_ZNODE : NODE_DIRECTORY;
  if (Find("") == nullptr) Add({.type = type});
  std::string_view previous;
  for (const Entry* entry : entries_) {
    for (std::string_view ancestor = GetParentPath(entry->path);
         !IsWithin(previous, ancestor) && Find(ancestor) == nullptr;
         ancestor = GetParentPath(ancestor)) {
      Add({.path = ancestor, .type = type, .acl = entry->acl});
    }
    previous = entry->path;
  }
  if (!shards_.front().entries.empty()) MergeShards();
}

const Entry* MemorySource::Find(std::string_view path) const {
  const auto found = std::ranges::lower_bound(entries_, path, {}, &Entry::path);
  return found != entries_.end() && (*found)->path == path ? *found : nullptr;
}

std::optional<ReadError> MemorySource::FindListingError(std::string_view path) const {
  if (!has_faults_) return std::nullopt;
  const Entry* entry = Find(path);
  while (entry == nullptr && !path.empty()) entry = Find(path = GetParentPath(path));
  if (entry == nullptr || entry->fault == FAULT_NONE || entry->type == NODE_FILE)
    return std::nullopt;
  return ReadError{entry->fault, std::string(entry->fault_detail)};
}

void MemorySource::Walk(std::string_view root, const Visitor& visit) const {
  const auto first = std::ranges::lower_bound(entries_, root, {}, &Entry::path);
  const auto end = std::partition_point(
      first, entries_.end(), [&](const Entry* entry) { return entry->path.starts_with(root); });
  ParallelFor(end - first, 512, [&](int worker, size_t i) {
    if (IsWithin(first[i]->path, root)) visit(worker, ApplySizeLimit(*first[i]));
  });
}

Node MemorySource::ReadNode(std::string_view path) const {
  const Entry* entry = Find(path);
  if (entry != nullptr) return ToNode(ApplySizeLimit(*entry));
  return FindListingError(path).transform(ToFailedNode).value_or(Node());
}

ChildList MemorySource::ListChildren(std::string_view path) const {
  if (const auto error = FindListingError(path)) return std::unexpected(*error);
  return FindSortedChildren(
      path, entries_.end(),
      [&](std::string_view key) {
        return std::ranges::lower_bound(entries_, key, {}, &Entry::path);
      },
      [](const Entry* entry) { return std::pair(entry->path, entry->type); });
}

std::shared_ptr<const Blob> MemorySource::Open(std::string_view path) const {
  const Entry* entry = Find(path);
  if (entry == nullptr || entry->type != NODE_FILE || !entry->data) {
    throw Error("cannot read {}: it is not a regular file", path);
  }
  return std::make_shared<Blob>(*entry->data, shared_from_this());
}

std::shared_ptr<const Source> CacheSource(const std::shared_ptr<const Source>& source,
                                          CacheMode cache_mode) {
  if (source->IsOnHdfs()) return source;  // An HDFS source has its own cache.
  const auto entries = std::make_shared<MemorySource>(source->GetBackend());
  const Visitor add = [&](int worker, const Entry& entry) { entries->Add(entry, worker); };
  cache_mode == CacheMode::kContent ? source->Walk("", add) : source->WalkWithMetadata("", add);
  entries->Finalize();
  Storage storage{entries, {source, source->GetDaemonView()}};  // Null without a daemon view.
  source->Inspect(storage.findings);
  if (source->HasHistory())
    storage.history = [source](const RevisionVisitor& visit) { source->WalkRevisions(visit); };
  return CreateSubtree(storage, "");
}

}  // namespace statefsck
