// Records are immutable, so any intact copy is equivalent to the original.
#include "repair/spark/planner.h"

#include <fmt/format.h>

#include <set>

#include "scanners/core/finding_types.h"
#include "scanners/sources/revision_history.h"
#include "scanners/spark/finding_types.h"
#include "scanners/spark/layout.h"

namespace statefsck::spark {
namespace {

std::string DescribeLoss(const RecordSummary& summary) {
  const Record& record = summary.record;
  if (summary.kind == Kind::kWorker) {
    return "If the worker is running, it registers again and kills its executors and drivers.";
  }
  if (summary.kind == Kind::kApp) {
    return "If the app is running, the Master forgets it and counts its cores as free.";
  }
  const bool kind_matches = record.kind == summary.kind;
  if (kind_matches && record.supervised == false) {
    return "If the driver is running, the Master forgets it. If it is waiting, it never starts.";
  }
  const std::string description = kind_matches ? DescribeRecordIdentity(record) : "";
  return fmt::format(
      "This is the only copy of the submission, and nothing will launch it again. {}",
      description.empty()
          ? "None of it can be read."
          : fmt::format("Still readable: {}Run `show --show-secrets` first for the rest.",
                        description));
}

class Planner {
 public:
  Planner(PlanBuilder& plan_builder, const CheckResult& check_result,
          std::span<const Store> backups)
      : plan_builder_(plan_builder),
        store_(plan_builder.GetOriginal()),
        check_result_(check_result),
        backups_(backups) {}

  // Restores records to their canonical paths before quarantining any copy of them.
  void Run() {
    std::set<std::string_view> paths;
    for (const Finding& finding : check_result_.findings.GetAll()) {
      if (finding.severity == Severity::kNotice || finding.HasType(kSparkCodecMismatch)) continue;
      if (finding.rewrite) {
        plan_builder_.RewriteStorage(finding.path,
                                     {finding.rewrite->loss, finding.rewrite->reason});
      } else if (finding.HasType(kEntryForbidden)) {
        plan_builder_.SetOwnerFromRoot(finding.path);
      } else if (finding.HasType(kSparkElectionStray)) {
        plan_builder_.MoveToQuarantine(finding.path, {.reason = "No Master holds it."});
      } else if (finding.HasType(kSparkNodeHasChildren)) {
        for (const Child& child : store_.List(finding.path)) {
          plan_builder_.MoveToQuarantine(JoinPath(finding.path, child.name),
                                         {.reason = "A record has no children."});
        }
      } else if (FindRecordSummary(check_result_.inventory, finding.path) != nullptr) {
        paths.insert(finding.path);
      }
    }
    for (const std::string_view path : paths)
      RestoreToCanonicalPath(*FindRecordSummary(check_result_.inventory, path));
    for (const std::string_view path : paths)
      RepairRecord(*FindRecordSummary(check_result_.inventory, path));
  }

 private:
  bool IsCompatible(const Record& record) const {
    return RecordSummary::IsIntact(record) && record.codec == check_result_.codec &&
           (record.writers.releases & check_result_.releases).any();
  }

  bool BelongsAt(std::string_view path, const std::string& bytes) const {
    const Record record = ParseRecord(bytes);
    return IsCompatible(record) && GetCanonicalPath(store_, record) == path;
  }

  bool IsValidRecord(std::string_view path) const {
    return BelongsAt(path, plan_builder_.GetResult().Read(path).data());
  }

  // A copy such as "X.bak" may outlive a deleted X; restoring it would launch a driver twice.
  void RestoreToCanonicalPath(const RecordSummary& summary) {
    const std::string canonical_path = GetCanonicalPath(store_, summary.record);
    if (!IsCompatible(summary.record) || canonical_path.empty() || IsValidRecord(canonical_path))
      return;
    const RecordSummary* existing = FindRecordSummary(check_result_.inventory, canonical_path);
    if (existing == nullptr ? summary.path.starts_with(canonical_path)
                            : existing->IsReadAndIntact() && !IsCompatible(existing->record))
      return;
    if (existing == nullptr && FindBackup(summary.path)) return;
    plan_builder_.Put(canonical_path, store_.Read(summary.path).data(), false,
                      {.reason = fmt::format("Restore from {}.", summary.path)});
  }

  std::optional<std::pair<std::string, LossAssessment>> FindBackup(std::string_view path) {
    for (const Revision& revision : previous_versions_.GetRevisions(path)) {
      if (std::string bytes(*revision.data); BelongsAt(path, bytes)) {
        return std::pair(std::move(bytes),
                         LossAssessment{.reason = fmt::format(
                                            "Restore from its earlier version {}.",
                                            FormatRevisionNumber(revision, store_.GetBackend()))});
      }
    }
    for (const Store& backup : backups_) {
      const Node node =
          backup.source->Read(JoinPath(GetRecordsParent(*backup.source), GetBaseName(path)));
      if (BelongsAt(path, node.data())) {
        return {
            {node.data(), {.reason = fmt::format("Restore from the backup {}.", backup.location)}}};
      }
    }
    return std::nullopt;
  }

  // Returns true if removing `summary` loses nothing that the Master wrote.
  bool IsRedundant(const RecordSummary& summary) const {
    const std::string canonical_path = GetCanonicalPath(store_, summary.record);
    if (summary.IsReadAndIntact()) {
      return IsValidRecord(canonical_path) &&
             (!IsStandardName(GetBaseName(summary.path)) ||
              FindRecordSummary(check_result_.inventory, canonical_path) == nullptr);
    }
    if (IsStandardName(GetBaseName(summary.path))) return false;
    for (size_t size = summary.path.size(); --size > 0;) {
      if (FindRecordSummary(check_result_.inventory, summary.path.substr(0, size)) != nullptr &&
          IsStandardName(GetBaseName(summary.path.substr(0, size))))
        return true;
    }
    // If every intact record has a standard name, the Master did not create this entry.
    const auto has_standard_name = [](const RecordSummary& other) {
      return IsStandardName(GetBaseName(other.path));
    };
    return summary.record.decode_error == DecodeError::kNoStream &&
           (summary.size > 0 || summary.type == NODE_DIRECTORY) &&
           std::ranges::all_of(check_result_.inventory, [&](const RecordSummary& other) {
             return !other.IsReadAndIntact() || has_standard_name(other);
           });
  }

  void RepairRecord(const RecordSummary& summary) {
    if (IsValidRecord(summary.path)) return;
    if (auto backup = FindBackup(summary.path)) {
      return plan_builder_.Put(summary.path, std::move(backup->first), false, backup->second);
    }
    plan_builder_.MoveToQuarantine(
        summary.path, IsRedundant(summary)
                          ? LossAssessment{.reason = "It holds nothing that the store then lacks."}
                          : LossAssessment{LOSS_LIVE, DescribeLoss(summary)});
  }

  PlanBuilder& plan_builder_;
  const Source& store_;
  const CheckResult& check_result_;
  std::span<const Store> backups_;
  PreviousVersionIndex previous_versions_{store_};
};

}  // namespace

Findings PlanRepair(PlanBuilder& plan_builder, const CheckResult& check_result,
                    const Settings& settings, std::span<const Store> backups) {
  if (check_result.findings.HasUnknownContent()) return check_result.findings;
  Planner(plan_builder, check_result, backups).Run();
  if (plan_builder.GetRevision() == 0) return check_result.findings;
  return CheckState(plan_builder.GetResult(),
                    Rescan(check_result.inventory, plan_builder.GetResult()), settings)
      .findings;
}

}  // namespace statefsck::spark
