#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "repair/core/plan_builder.h"
#include "repair/yarn/repair_options.h"
#include "scanners/sources/revision_history.h"
#include "scanners/yarn/daemon_identity.h"
#include "scanners/yarn/rules.h"

namespace statefsck::yarn {

// A possible value of a record. `bytes` may be corrupt.
struct RecordCandidate {
  std::string bytes;
  std::string origin;                 // Used in a step's reason, e.g. "its .tmp file".
  bool suspect = false;               // The checksum fails, and no single-bit correction fixes it.
  bool is_previous_version = false;   // From a backup, the revision history, or a manual copy.
  bool is_at_canonical_path = false;  // Read from the record's canonical path.
  const Source* backup = nullptr;

  // Returns the loss from storing `bytes` unchanged as the record.
  LossAssessment AssessRestoreLoss() const;
};

// The inputs of every repair function: one check result, and the PlanBuilder to add steps to.
struct RepairContext {
  PlanBuilder& plan_builder;
  const CheckResult& check_result;
  const Settings& settings;
  const RepairOptions& repair_options;
  PreviousVersionIndex& previous_versions;

  const Inventory& GetInventory() const { return check_result.inventory; }
  const Layout& GetRecordLayout() const { return *GetInventory().layout; }

  // Returns the record's existing canonical path, or else the path for a new record.
  std::string GetCanonicalPath(const RecordId& id) const;

  // Returns every candidate for record `id`, most trusted first: stored copies, previous versions,
  // backups, then suspect ones. `alternate_paths` are store paths that contain the record under
  // another name.
  std::vector<RecordCandidate> FindCandidates(
      const RecordId& id, std::span<const std::string_view> alternate_paths = {}) const;

  // Writes `bytes` as the record, or removes it if nullopt. Removes its temporary files too.
  void WriteOrRemoveRecord(const RecordId& id, const std::optional<std::string>& bytes,
                           const LossAssessment& assessment) const;

  // Writes the first of `candidates` that `is_valid` accepts. Returns false if there is none.
  template <typename Predicate>
  bool RestoreRecord(const RecordId& id, const std::vector<RecordCandidate>& candidates,
                     Predicate is_valid) const {
    const auto candidate = std::ranges::find_if(candidates, is_valid, &RecordCandidate::bytes);
    if (candidate != candidates.end())
      WriteOrRemoveRecord(id, candidate->bytes, candidate->AssessRestoreLoss());
    return candidate != candidates.end();
  }

  // Quarantines `path`, and its parent directory too if that is a stray and becomes empty.
  void MoveToQuarantine(std::string_view path, const LossAssessment& assessment) const;
};

// Each repairs one record, or one app with its attempts. Adds no step if it is already valid.
void RepairVersion(const RepairContext& context);
void RepairEpoch(const RepairContext& context);
void RepairApp(const RepairContext& context, AppId id);
void RepairAmKeys(const RepairContext& context);
void RepairKey(const RepairContext& context, int32_t id);
void RepairToken(const RepairContext& context, int32_t sequence);
void RepairSequence(const RepairContext& context);
void RepairReservation(const RepairContext& context, const RecordId& id);
void RepairProxyCa(const RepairContext& context);
// Removes final apps or expired tokens below `parent` until its listing fits in a ZooKeeper reply.
void RepairOversizedListing(const RepairContext& context, std::string_view parent);
// Gives the daemon, and no other principal, access to the entry at `path`.
void RepairAccess(const RepairContext& context, DaemonIdentity& daemon, std::string_view path);
// Quarantines a non-record entry. The step's loss includes the records below `path`.
void RepairStray(const RepairContext& context, std::string_view path, Loss min_loss);
void RepairMissingRoot(const RepairContext& context, std::string_view path);
// Restores or generates delegation keys for a store that has none.
void RepairAllKeys(const RepairContext& context);
// Repairs a key or token at a non-canonical path.
void RepairMisnamedSecret(const RepairContext& context, std::string_view path);

}  // namespace statefsck::yarn
