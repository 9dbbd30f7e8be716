#pragma once

#include <functional>
#include <optional>
#include <string>

#include "formats/plan/plan.pb.h"
#include "scanners/discovery/store.h"

// Builds changes and compares them with the current content of a source.
namespace statefsck {

using Changes = google::protobuf::RepeatedPtrField<Change>;
using DirectoryChangeList = google::protobuf::RepeatedPtrField<DirectoryChanges>;

// Whether the type and the data are the same.
bool HasSameContent(const Node& a, const Node& b);

// Whether `node` is the state before or after `change`, or results from a partial write of it.
bool IsIntermediateState(const Node& node, const Change& change);

// Returns the change from the node at `path` to `after`, which inherits any missing metadata.
// Throws if that node is unreadable. `preloaded`, if set, is used instead of reading `path`.
Change MakeChange(const Source& source, const std::string& path, Node after,
                  std::optional<Node> preloaded = std::nullopt);

// Converts the steps of `plan`, except ACTION_REWRITE_STORAGE, to changes. Throws a
// WriteRefusedError if a node does not match its step's `replaces` fingerprint.
Changes MakeChanges(const Plan& plan, const Source& store, std::span<Node> preloaded = {});
// Throws a WriteRefusedError unless `store` has the fingerprint that `plan` records. If
// `preloaded` is not null, it receives the node that each step would replace.
void RequireUnchanged(const Plan& plan, const Store& store, std::vector<Node>* preloaded);
bool RewritesStorage(const Plan& plan);
// Throws a WriteRefusedError if the storage files are corrupt and `plan` does not rewrite them: any
// write would make the data loss permanent and undetectable.
void RequireValidStorage(const Plan& plan, const Source& store);

// Whether every step's result is already in the store.
bool IsApplied(const Plan& plan, const Source& store);

Changes InvertChanges(const Changes& changes);
DirectoryChangeList InvertChanges(const DirectoryChangeList& directories);

// Hashes the files in `directory` that its changes do not touch, except LOCK, LevelDB's text logs
// and the staging file.
uint64_t ComputeUnchangedFilesFingerprint(const DirectoryChanges& directory);

// Returns the first path that another writer has modified in conflict with `changes`, or nullopt.
// Each change may be applied, partially applied or pending.
std::optional<std::string> FindConflictingPath(const Source& store, const Changes& changes,
                                               bool was_interrupted);
std::optional<std::string> FindConflictingPath(const DirectoryChangeList& directories);

// Calls `write` with batches of indexes into `changes` that can be applied concurrently: removals
// from different apps. Reports progress, and stops on SIGINT between two apps.
using ChangeBatch = std::vector<int>;
void ForEachBatch(const Changes& changes, const std::function<void(const ChangeBatch&)>& write);

}  // namespace statefsck
