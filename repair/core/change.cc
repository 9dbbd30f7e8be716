#include "repair/core/change.h"

#include <xxhash.h>

#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "formats/path.h"
#include "repair/core/error.h"
#include "repair/core/plan.h"
#include "repair/core/progress.h"
#include "repair/io/file_writer.h"
#include "scanners/core/finding.h"
#include "scanners/core/parallel.h"
#include "scanners/sources/directory.h"

namespace statefsck {
namespace {

// Loads a file above kMaxRecordSize, such as a snapshot or a stray, if it fits in a journal.
Node LoadOversizedFile(Node node, const Source& source, const std::string& path) {
  constexpr size_t kMaxJournaledFileSize = size_t{1} << 30;
  if (node.fault() != FAULT_TOO_LARGE || node.type() != NODE_FILE) return node;
  if (const auto file = source.Open(path); file->GetBytes().size() <= kMaxJournaledFileSize) {
    node.set_data(std::string(file->GetBytes()));
    node.clear_fault();
    node.clear_fault_detail();
  }
  return node;
}

}  // namespace

bool HasSameContent(const Node& a, const Node& b) {
  if (a.fault() != FAULT_NONE || b.fault() != FAULT_NONE) {
    // An HDFS file is identified by its file id, even while its blocks are unreadable.
    return a.metadata().has_file_id() && a.metadata().file_id() == b.metadata().file_id();
  }
  return a.type() == b.type() && a.has_data() == b.has_data() && a.data() == b.data();
}

bool IsIntermediateState(const Node& node, const Change& change) {
  const Node& before = change.before();
  const Node& after = change.after();
  const bool between_types = node.type() == NODE_ABSENT && before.type() != after.type();
  return (HasSameContent(node, before) || HasSameContent(node, after) ||
          (between_types && node.fault() == FAULT_NONE)) &&
         (!node.has_sidecar() || node.sidecar() == before.sidecar() ||
          node.sidecar() == after.sidecar());
}

Change MakeChange(const Source& source, const std::string& path, Node after,
                  std::optional<Node> preloaded) {
  Change change;
  change.set_path(path);
  Node current = preloaded ? std::move(*preloaded) : source.ReadNode(path);
  source.RequireReadable(path, current.fault(), current.fault_detail());
  const Node& before = *change.mutable_before() =
      LoadOversizedFile(std::move(current), source, path);
  // On HDFS the file is moved to the quarantine, so the journal does not need its data.
  if (before.fault() != FAULT_NONE && !source.IsOnHdfs()) {
    throw WriteRefusedError("{} cannot be saved in the journal: {}", path, before.fault_detail());
  }
  if (!after.has_metadata() && before.has_metadata() && after.type() == before.type()) {
    *after.mutable_metadata() = before.metadata();
    after.mutable_metadata()->clear_modified_ns();
    after.mutable_metadata()->clear_file_id();
    if (before.has_sidecar_metadata()) {
      *after.mutable_sidecar_metadata() = before.sidecar_metadata();
      after.mutable_sidecar_metadata()->clear_modified_ns();
    }
  }
  *change.mutable_after() = std::move(after);
  return change;
}

Changes MakeChanges(const Plan& plan, const Source& store, std::span<Node> preloaded) {
  std::vector<std::pair<int, Change*>> pairs;
  Changes changes;
  for (int i = 0; i < plan.steps_size(); ++i) {
    if (plan.steps(i).action() != ACTION_REWRITE_STORAGE) pairs.emplace_back(i, changes.Add());
  }
  ParallelFor(pairs.size(), 256, [&](int /*worker*/, size_t n) {
    const auto [i, change] = pairs[n];
    const Step& step = plan.steps(i);
    *change = MakeChange(store, step.path(), step.result(),
                         preloaded.empty() ? std::nullopt : std::optional(std::move(preloaded[i])));
    if (ComputeNodeFingerprint(change->before()) != step.replaces())
      throw WriteRefusedError("{} has changed since the plan was made", step.path());
  });
  return changes;
}

void RequireUnchanged(const Plan& plan, const Store& store, std::vector<Node>* preloaded) {
  std::unordered_map<std::string_view, int> step_indexes(preloaded != nullptr ? plan.steps_size()
                                                                              : 0);
  for (int i = 0; preloaded != nullptr && i < plan.steps_size(); ++i) {
    if (plan.steps(i).action() != ACTION_REWRITE_STORAGE)
      step_indexes.emplace(plan.steps(i).path(), i);
  }
  std::atomic<uint64_t> fingerprint = 0;
  std::mutex mutex;
  Nodes failures;
  const Visitor visit = [&](int /*worker*/, const Entry& entry) {
    fingerprint += ComputeFingerprint(entry);
    if (const auto step = step_indexes.find(entry.path); step != step_indexes.end())
      (*preloaded)[step->second] = ToNode(entry);
    if (!IsReadFailure(entry.fault)) return;
    const std::scoped_lock lock(mutex);
    failures.emplace(entry.path, ToNode(entry));
  };
  if (preloaded != nullptr) preloaded->resize(plan.steps_size());
  preloaded != nullptr ? store.source->WalkWithMetadata("", visit) : store.source->Walk("", visit);
  if (fingerprint == plan.store_fingerprint()) return;
  for (const auto& [path, node] : failures)
    store.source->RequireReadable(path, node.fault(), node.fault_detail());
  throw WriteRefusedError(
      "{} has changed since the plan was made. If no daemon is running, plan again",
      store.location);
}

bool RewritesStorage(const Plan& plan) {
  return std::ranges::count(plan.steps(), ACTION_REWRITE_STORAGE, &Step::action) > 0;
}

void RequireValidStorage(const Plan& plan, const Source& store) {
  Findings storage;
  store.Inspect(storage);
  if (const Finding* damage = storage.FindStorageDamage();
      damage != nullptr && !RewritesStorage(plan))
    throw WriteRefusedError(
        "the store's own files are damaged, at {} [{}]; `statefsck repair` it first", damage->path,
        damage->type->id);
}

bool IsApplied(const Plan& plan, const Source& store) {
  Findings storage;
  store.Inspect(storage);
  return std::ranges::all_of(plan.steps(), [&](const Step& step) {
    if (step.action() == ACTION_REWRITE_STORAGE) return storage.GetVerdict() == Verdict::kHealthy;
    const Node node = store.Read(step.path());
    const auto get_permissions = [](const Metadata& metadata) {
      return std::tuple(metadata.uid(), metadata.mode(), metadata.znode_acl());
    };
    return ComputeNodeFingerprint(node) == ComputeNodeFingerprint(step.result()) &&
           (!step.result().has_metadata() ||
            get_permissions(step.result().metadata()) == get_permissions(node.metadata()));
  });
}

Changes InvertChanges(const Changes& changes) {
  Changes reversed(changes.rbegin(), changes.rend());
  for (Change& change : reversed) change.mutable_before()->Swap(change.mutable_after());
  return reversed;
}

DirectoryChangeList InvertChanges(const DirectoryChangeList& directories) {
  DirectoryChangeList reversed(directories.rbegin(), directories.rend());
  for (DirectoryChanges& directory : reversed)
    *directory.mutable_changes() = InvertChanges(directory.changes());
  return reversed;
}

uint64_t ComputeUnchangedFilesFingerprint(const DirectoryChanges& directory) {
  std::unordered_set<std::string_view> ignored = {"LOCK", "LOG", "LOG.old", kStagingName};
  for (const Change& change : directory.changes()) ignored.insert(change.path());
  const DirectorySource files(directory.directory());
  uint64_t sum = 0;
  for (const Child& child : files.List("")) {
    if (child.type != NODE_FILE || ignored.contains(child.name)) continue;
    const std::shared_ptr<const Blob> file = files.Open(child.name);
    sum += XXH3_64bits_withSeed(file->GetBytes().data(), file->GetBytes().size(),
                                XXH3_64bits(child.name.data(), child.name.size()));
  }
  return sum;
}

std::optional<std::string> FindConflictingPath(const Source& store, const Changes& changes,
                                               bool was_interrupted) {
  std::unordered_set<std::string_view> changed_paths;
  for (const Change& change : changes) changed_paths.insert(change.path());
  for (const Change& change : changes) {
    const std::string& path = change.path();
    const Node node = LoadOversizedFile(store.ReadNode(path), store, path);
    // On HDFS the old file is moved out before the new one is moved in.
    const bool between_renames =
        was_interrupted && store.IsOnHdfs() && !Exists(node) && node.fault() == FAULT_NONE;
    if (!IsIntermediateState(node, change) && !between_renames) {
      store.RequireReadable(path, node.fault(), node.fault_detail());
      return path;
    }
    const std::string_view parent = GetParentPath(path);
    if (Exists(change.after()) && store.GetBackend() != Backend::kLevelDb &&
        !changed_paths.contains(parent) && store.Read(parent).type() == NODE_ABSENT) {
      return std::string(parent);
    }
    if (change.after().type() == change.before().type() ||
        store.GetBackend() == Backend::kLevelDb) {
      continue;
    }
    for (const Child& child : store.List(path)) {
      std::string child_path = JoinPath(path, child.name);
      if (!changed_paths.contains(child_path) && child.name != kStagingName) return child_path;
    }
  }
  return std::nullopt;
}

std::optional<std::string> FindConflictingPath(const DirectoryChangeList& directories) {
  for (const DirectoryChanges& directory : directories) {
    if (const auto name = FindConflictingPath(DirectorySource(directory.directory()),
                                              directory.changes(), true)) {
      return JoinPath(directory.directory(), *name);
    }
    if (ComputeUnchangedFilesFingerprint(directory) != directory.others_fingerprint())
      return directory.directory();
  }
  return std::nullopt;
}

void ForEachBatch(const Changes& changes, const std::function<void(const ChangeBatch&)>& write) {
  constexpr size_t kUnitsPerGroup = 256;
  // A removal's unit is the first two components of its path. Empty for other changes.
  const auto get_unit = [&](int i) {
    const std::string_view path = changes[i].path();
    const size_t slash = path.find('/');
    return slash == std::string_view::npos || Exists(changes[i].after())
               ? std::string_view()
               : path.substr(0, path.find('/', slash + 1));
  };
  ProgressReporter progress_reporter("changes written", changes.size());
  for (int next = 0; next < changes.size();) {
    std::vector<ChangeBatch> batches;
    std::unordered_set<std::string_view> units;
    const int first = next;
    while (next < changes.size() && units.size() < kUnitsPerGroup && !get_unit(next).empty() &&
           units.insert(get_unit(next)).second) {
      const std::string_view unit = get_unit(next);
      for (size_t depth = 0; next < changes.size() && get_unit(next) == unit; ++depth) {
        if (depth == batches.size()) batches.emplace_back();
        batches[depth].push_back(next++);
      }
    }
    if (batches.empty()) batches = {{next++}};
    progress_reporter.Advance(next - first);
    std::ranges::for_each(batches, write);
  }
}

}  // namespace statefsck
