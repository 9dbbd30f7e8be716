// Each pass repairs the current findings and rechecks the result, since one repair can require
// another: a rebuilt non-final attempt needs an AM key.
#include "repair/yarn/planner.h"

#include "formats/yarn/delegation.h"
#include "repair/yarn/parallel_planning.h"
#include "repair/yarn/repair_context.h"
#include "scanners/core/error.h"
#include "scanners/core/finding_types.h"
#include "scanners/yarn/app_view.h"
#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/scan.h"

namespace statefsck::yarn {
namespace {

constexpr int kMaxPassCount = 4;

class RepairPass {
 public:
  explicit RepairPass(const RepairContext& context) : context_(context) {}

  // Repairs the epoch first, then losses, then blockers. After an interrupted repair the RM
  // therefore either still fails to start or starts from an improved state.
  void Run() {
    const std::vector<Finding>& findings = context_.check_result.findings.GetAll();
    for (const Finding& finding : findings) {
      if (finding.rewrite) RepairFinding(finding);
    }
    for (const Finding& finding : findings) {
      if (finding.path == kEpochPath) RepairFinding(finding);
    }
    // Writes that the storage lost may have incremented the epoch.
    const auto loses_writes = [](const Finding& finding) {
      return finding.rewrite && finding.severity != Severity::kNotice &&
             finding.rewrite->loss == LOSS_LIVE;
    };
    if (std::ranges::any_of(findings, loses_writes) && context_.GetInventory().WasStarted() &&
        repaired_paths_.emplace(kEpochPath).second) {
      RepairEpoch(context_);
    }
    for (const AppId id : context_.repair_options.kill) EnqueueAppIfUnfinished(id);
    for (const auto& [id, queue] : context_.repair_options.queues) EnqueueAppIfUnfinished(id);
    for (const Severity severity : {Severity::kLoss, Severity::kBlocker}) {
      for (const Finding& finding : findings) {
        if (finding.severity == severity && !finding.rewrite && finding.path != kEpochPath)
          RepairFinding(finding);
      }
    }
    RepairPendingApps();
  }

 private:
  void EnqueueAppIfUnfinished(AppId id) {
    if (AppView(context_.GetInventory().FindAppGroup(id)).GetRunState() != AppRunState::kFinished)
      EnqueueApp(id);
  }

  // Queues `id`, so that consecutive apps are repaired in one batch.
  void EnqueueApp(AppId id) {
    if (repaired_apps_.insert(id).second) pending_apps_.push_back(id);
  }

  void RepairPendingApps() {
    ForEachApp(context_.plan_builder, context_.GetInventory(), pending_apps_,
               [&](PlanBuilder& plan_builder, size_t i) {
                 RepairApp({plan_builder, context_.check_result, context_.settings,
                            context_.repair_options, context_.previous_versions},
                           pending_apps_[i]);
               });
    pending_apps_.clear();
  }

  void RepairFinding(const Finding& finding) {
    if (finding.severity == Severity::kNotice || finding.severity == Severity::kUnknown) return;
    const std::string& path = finding.path;
    const bool denies_access = finding.HasType(kEntryForbidden) ||
                               finding.HasType(kDirectoryUnwritable) ||
                               finding.HasType(kAclExcludesDaemon);
    // Fast path: most findings concern an app or attempt record at its canonical path.
    if (const PathInfo path_info = context_.GetRecordLayout().Locate(path, NODE_FILE);
        finding.app && !denies_access && path_info.is_canonical &&
        path_info.app == ParseAppId(finding.app->id)) {
      return EnqueueApp(path_info.app);
    }
    RepairPendingApps();
    if (finding.rewrite)
      return context_.plan_builder.RewriteStorage(path,
                                                  {finding.rewrite->loss, finding.rewrite->reason});
    if (denies_access) {
      if (!daemon_) daemon_.emplace(context_.GetInventory(), context_.settings);
      return RepairAccess(context_, *daemon_, path);
    }
    if (finding.HasType(kListingTooLarge)) return RepairOversizedListing(context_, path);
    if (finding.HasType(kDirectoryMissing)) return RepairMissingRoot(context_, path);
    if (finding.HasType(kAllKeysMissing)) return RepairAllKeys(context_);
    const PathInfo path_info = context_.GetRecordLayout().Locate(
        path, context_.plan_builder.GetOriginal().Read(path).type());
    if (path_info.has_app && path_info.is_canonical) EnqueueApp(path_info.app);
    if (finding.app) return EnqueueApp(*ParseAppId(finding.app->id));
    RepairPendingApps();
    if (!repaired_paths_.insert(std::string(path_info.is_canonical ? StripStageSuffix(path) : path))
             .second)
      return;
    if (path_info.is_canonical && IsRecord(path_info.kind))
      return RepairRecord(GetRecordId(path, path_info));
    if (path_info.kind == Kind::kKey || path_info.kind == Kind::kToken) {
      return RepairMisnamedSecret(context_, path);
    }
    if (!IsRecord(path_info.kind) && path_info.kind < Kind::kStray) return;
    RepairStray(context_, path, path_info.kind == Kind::kReservation ? LOSS_HISTORY : LOSS_NONE);
  }

  void RepairRecord(const RecordId& id) {
    switch (id.kind) {
      case Kind::kVersion:
        return RepairVersion(context_);
      case Kind::kEpoch:
        return RepairEpoch(context_);
      case Kind::kAmKeys:
        return RepairAmKeys(context_);
      case Kind::kKey:
        return RepairKey(context_, id.number);
      case Kind::kToken:
        return RepairToken(context_, id.number);
      case Kind::kSequence:
        return RepairSequence(context_);
      case Kind::kReservation:
        return RepairReservation(context_, id);
      case Kind::kCaCertificate:
      case Kind::kCaKey:
        return RepairProxyCa(context_);
      default:
        return EnqueueApp(id.app);
    }
  }

  const RepairContext& context_;
  std::optional<DaemonIdentity> daemon_;
  std::set<AppId> repaired_apps_;
  std::vector<AppId> pending_apps_;
  std::set<std::string> repaired_paths_;
};

void RequireStored(const Inventory& store, AppId id, std::string_view option) {
  const AppRecordGroup group = store.FindAppGroup(id);
  if (group.apps.empty() && group.attempts.empty()) {
    throw Error("{} names {}, which is not in the store", option, ToString(id));
  }
}

}  // namespace

bool IsOfAnotherStore(const Source& backup, const Source& store, const Inventory& inventory) {
  bool differs = false;
  for (const Key* key : inventory.keys) {
    pb::DelegationKey store_key;
    if (!key->is_complete || ParseDelegationKey(store.Read(key->path).data(), store_key)) continue;
    for (const std::string& canonical_path :
         GetLayout(backup.GetBackend())
             .GetCanonicalPaths({.kind = Kind::kKey, .number = store_key.id()})) {
      pb::DelegationKey backup_key;
      if (ParseDelegationKey(backup.Read(canonical_path).data(), backup_key) ||
          backup_key.id() != store_key.id())
        continue;
      if (backup_key.key() == store_key.key()) return false;
      differs = differs || backup_key.expires() != store_key.expires();
    }
  }
  return differs;
}

Findings PlanRepair(PlanBuilder& plan_builder, const CheckResult& check_result,
                    const Settings& settings, const RepairOptions& repair_options) {
  if (check_result.findings.HasUnknownContent() || check_result.findings.Has(kVersionMismatch)) {
    return check_result.findings;
  }
  for (const AppId id : repair_options.kill) RequireStored(check_result.inventory, id, "--kill");
  for (const auto& [id, queue] : repair_options.queues) {
    RequireStored(check_result.inventory, id, "--app-queue");
    if (!settings.queues) continue;
    if (const auto fault = settings.queues->FindQueueFault(
            queue, !check_result.inventory.FindAppGroup(id).attempts.empty(),
            check_result.candidates.newest)) {
      throw Error("--app-queue: the queue for {} {}", ToString(id), fault->description);
    }
  }
  std::vector<AppId> affected_apps;
  for (const Finding& finding : check_result.findings.GetAll()) {
    if (finding.app) affected_apps.push_back(*ParseAppId(finding.app->id));
  }
  std::ranges::sort(affected_apps);
  PreviousVersionIndex previous_versions(plan_builder.GetOriginal(), [&](std::string_view path) {
    const PathInfo path_info = check_result.inventory.layout->Locate(path, NODE_FILE);
    return !path_info.has_app || std::ranges::binary_search(affected_apps, path_info.app);
  });
  std::optional<CheckResult> latest_result;
  for (int pass = 0; pass < kMaxPassCount; ++pass) {
    const size_t revision = plan_builder.GetRevision();
    const RepairContext context{plan_builder, latest_result ? *latest_result : check_result,
                                settings, repair_options, previous_versions};
    RepairPass(context).Run();
    if (plan_builder.GetRevision() == revision) break;
    latest_result.emplace(
        CheckState(plan_builder.GetResult(),
                   Rescan(check_result.inventory, plan_builder.GetResult(), settings), settings));
  }
  if (!latest_result) return check_result.findings;
  return std::move(latest_result->findings);
}

}  // namespace statefsck::yarn
