#include "repair/yarn/repair_context.h"

#include <fmt/format.h>

#include "formats/path.h"

namespace statefsck::yarn {
namespace {

void AddCandidate(Node node, RecordCandidate candidate, std::vector<RecordCandidate>& candidates) {
  if (!node.has_data() || node.type() == NODE_LINK) return;
  candidate.bytes = std::move(*node.mutable_data());
  candidate.suspect = node.fault() != FAULT_NONE;
  const Checksum checksum = VerifySidecar(candidate.bytes, node.sidecar());
  if (checksum == Checksum::kFails || checksum == Checksum::kLongerThanData) {
    std::optional<std::string> corrected = CorrectFlippedBit(candidate.bytes, node.sidecar());
    candidate.suspect = !corrected;
    if (corrected) {
      candidate.origin += ", with one flipped bit corrected from the sidecar";
      candidate.bytes = std::move(*corrected);
    }
  }
  candidates.push_back(std::move(candidate));
}

void AddPreviousVersions(const RepairContext& context, const std::string& canonical_path,
                         std::vector<RecordCandidate>& candidates) {
  const Source& store = context.plan_builder.GetOriginal();
  const Node current = store.Read(canonical_path);
  for (const Revision& revision : context.previous_versions.GetRevisions(canonical_path)) {
    if (current.has_data() && revision.data == current.data()) continue;
    candidates.push_back(
        {.bytes = std::string(*revision.data),
         .origin = "its earlier version " + FormatRevisionNumber(revision, store.GetBackend()),
         .is_previous_version = true});
  }
}

}  // namespace

LossAssessment RecordCandidate::AssessRestoreLoss() const {
  if (suspect) {
    return {LOSS_HISTORY,
            fmt::format("Keep {}, which decodes completely but has no valid checksum.", origin)};
  }
  return {is_previous_version ? LOSS_HISTORY : LOSS_NONE, fmt::format("Restore from {}.", origin)};
}

std::string RepairContext::GetCanonicalPath(const RecordId& id) const {
  if (id.kind == Kind::kAttempt) {
    const std::string app = GetCanonicalPath({.kind = Kind::kApp, .app = id.app});
    return JoinPath(GetRecordLayout().GetAttemptsParent(app),
                    ToString(AttemptId{id.app, id.number}));
  }
  const std::vector<std::string> canonical_paths = GetRecordLayout().GetCanonicalPaths(id);
  return *std::find_if(canonical_paths.begin(), canonical_paths.end() - 1,
                       [&](const std::string& canonical_path) {
                         return Exists(plan_builder.GetResult().Read(canonical_path));
                       });
}

std::vector<RecordCandidate> RepairContext::FindCandidates(
    const RecordId& id, std::span<const std::string_view> alternate_paths) const {
  std::vector<RecordCandidate> candidates;
  for (const std::string& canonical_path : GetRecordLayout().GetCanonicalPaths(id)) {
    for (const std::string& path : GetRecordLayout().ListCopyPaths(canonical_path)) {
      AddCandidate(plan_builder.GetResult().Read(path),
                   {.origin = path == canonical_path
                                  ? "the stored record"
                                  : fmt::format("its {} file", path.substr(canonical_path.size())),
                    .is_at_canonical_path = path == canonical_path},
                   candidates);
    }
  }
  // If a mutable record has other candidates, a copy at a non-canonical path is a previous version.
  const bool may_be_stale = !candidates.empty() && id.kind != Kind::kKey;
  for (const std::string_view path : alternate_paths) {
    // Read the original: a previous step may have restored the record that belongs at `path`.
    Node node = plan_builder.GetOriginal().Read(path);
    const bool is_previous_version =
        may_be_stale && !GetRecordLayout().Locate(path, node.type()).is_canonical;
    AddCandidate(std::move(node),
                 {.origin = std::string(path), .is_previous_version = is_previous_version},
                 candidates);
  }
  // The RM ignores copies of a record with a fixed name, so they are among the strays.
  for (const std::string& canonical_path :
       IsNumbered(id.kind) ? std::vector<std::string>() : GetRecordLayout().GetCanonicalPaths(id)) {
    for (const Record* stray : std::ranges::subrange(
             std::ranges::upper_bound(GetInventory().strays, canonical_path, {}, &Record::path),
             GetInventory().strays.end())) {
      if (!stray->path.starts_with(canonical_path)) break;
      AddCandidate(plan_builder.GetOriginal().Read(stray->path),
                   {.origin = std::string(stray->path), .is_previous_version = true}, candidates);
    }
  }
  if (plan_builder.GetOriginal().HasHistory())
    AddPreviousVersions(*this, GetCanonicalPath(id), candidates);
  for (const Store& backup : repair_options.backups) {
    const Layout& backup_layout = GetLayout(backup.source->GetBackend());
    for (const std::string& canonical_path : backup_layout.GetCanonicalPaths(id)) {
      for (const std::string& path : backup_layout.ListCopyPaths(canonical_path)) {
        AddCandidate(backup.source->Read(path),
                     {.origin = "the backup " + backup.location,
                      .is_previous_version = true,
                      .backup = backup.source.get()},
                     candidates);
      }
    }
  }
  std::ranges::stable_sort(candidates, {}, &RecordCandidate::suspect);
  return candidates;
}

void RepairContext::WriteOrRemoveRecord(const RecordId& id, const std::optional<std::string>& bytes,
                                        const LossAssessment& assessment) const {
  const std::string canonical_path = GetCanonicalPath(id);
  if (bytes) {
    plan_builder.Put(canonical_path, *bytes, GetInventory().has_sidecars, assessment);
  } else {
    plan_builder.Remove(canonical_path, assessment);
  }
  for (const std::string& path : GetRecordLayout().ListCopyPaths(canonical_path)) {
    if (path == canonical_path) continue;
    plan_builder.Remove(
        path, bytes ? LossAssessment{.reason = "A temporary file that must not replace the record."}
                    : assessment);
  }
}

void RepairContext::MoveToQuarantine(std::string_view path,
                                     const LossAssessment& assessment) const {
  plan_builder.MoveToQuarantine(path, assessment);
  const std::string_view directory = GetParentPath(path);
  if (GetRecordLayout().Locate(directory, NODE_DIRECTORY).kind == Kind::kStray &&
      plan_builder.GetResult().Read(directory).type() == NODE_DIRECTORY &&
      plan_builder.GetResult().List(directory).empty()) {
    plan_builder.MoveToQuarantine(directory, {.reason = "Nothing is left in it."});
  }
}

}  // namespace statefsck::yarn
