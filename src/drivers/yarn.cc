#include "src/drivers/yarn.h"

#include "formats/text.h"
#include "repair/yarn/convert.h"
#include "repair/yarn/planner.h"
#include "repair/yarn/prune.h"
#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/record_digests.h"
#include "scanners/yarn/records.h"
#include "scanners/yarn/rows.h"
#include "scanners/yarn/scan.h"

namespace statefsck {
namespace {

yarn::AppId RequireAppId(std::string_view text, std::string_view option) {
  const std::optional<yarn::AppId> id = yarn::ParseAppId(text);
  if (!id) throw Error("{}: {} is not an id such as application_1798906571670_0002", option, text);
  return *id;
}

yarn::RepairOptions ParseRepairOptions(const AppRepairArguments& options) {
  yarn::RepairOptions repair_options{.rebuild = !options.no_rebuild};
  for (const std::string& id : options.kill) repair_options.kill.insert(RequireAppId(id, "--kill"));
  for (std::string_view pair : options.app_queues) {
    const yarn::AppId id = RequireAppId(ConsumeUntil(pair, '='), "--app-queue");
    if (pair.empty()) throw Error("--app-queue needs APP_ID=NAME");
    repair_options.queues[id] = pair;
  }
  return repair_options;
}

class YarnDriver : public Driver {
 public:
  YarnDriver(const CommandContext& context, const Store& store)
      : store_(store),
        configuration_(context.FindConfiguration(store)),
        settings_(context.GetSettings(store)) {}

  StoreReport CheckState() override {
    check_result_ = yarn::CheckState(*store_.source, settings_);
    return {.location = store_.location,
            .system = "yarn-rm",
            .daemon = store_.GetDaemonName(),
            .backend = store_.source->GetBackend(),
            .version = FormatVersion(check_result_.inventory),
            .contents = DescribeContents(check_result_),
            .apps = check_result_.apps.all,
            .running = check_result_.apps.running,
            .never_started = !check_result_.inventory.WasStarted(),
            .release = "Hadoop " + ToString(check_result_.candidates),
            .configuration = configuration_ != nullptr ? configuration_->GetDirectory() : "",
            .unchecked = settings_.queues ? "" : "queues",
            .findings = check_result_.findings};
  }

  Findings PlanRepair(PlanBuilder& plan_builder, const AppRepairArguments& options,
                      std::vector<Store> backups) override {
    const auto is_foreign = [&](const Store& backup) {
      return yarn::IsOfAnotherStore(*backup.source, *store_.source, check_result_.inventory);
    };
    yarn::RepairOptions repair_options = ParseRepairOptions(options);
    std::ranges::remove_copy_if(backups, std::back_inserter(repair_options.backups), is_foreign);
    if (repair_options.backups.empty() && !backups.empty()) {
      throw Error("--from-backup: {} is not a backup of this store: its delegation keys differ",
                  backups.front().location);
    }
    if (check_result_.findings.GetVerdict() != Verdict::kHealthy) {
      std::ranges::remove_copy_if(FindSnapshots(store_), std::back_inserter(repair_options.backups),
                                  is_foreign);
    }
    return yarn::PlanRepair(plan_builder, check_result_, settings_, repair_options);
  }

  Findings PlanPrune(PlanBuilder& plan_builder, const PruneOptions& prune_options,
                     PruneStatistics& prune_statistics) override {
    const Findings& findings = check_result_.findings;
    if (findings.HasUnknownContent() || findings.Has(yarn::kVersionMismatch) ||
        findings.FindStorageDamage() != nullptr)
      return findings;
    prune_statistics = yarn::PlanPrune(plan_builder, check_result_, prune_options, settings_.now);
    return yarn::CheckState(plan_builder.GetResult(),
                            Rescan(check_result_.inventory, plan_builder.GetResult(), settings_),
                            settings_)
        .findings;
  }

  // Only a local file system has checksum sidecars.
  void CopyTo(MemorySource& copy, bool is_local) const override {
    const Source& source = *store_.source;
    yarn::CopyTo(copy, source, check_result_, settings_,
                 {.with_sidecars = is_local && copy.GetBackend() == Backend::kFileSystem,
                  .is_historical = store_.access.at.has_value()});
  }

  RecordTable List() override {
    if (check_result_.inventory.layout == nullptr)
      check_result_.inventory = yarn::Scan(*store_.source, settings_);
    return ListRecords(check_result_.inventory);
  }

  std::optional<RecordDetail> DecodeRecord(const Entry& entry, bool show_secrets) const override {
    return yarn::DecodeRecord(layout_, entry, show_secrets);
  }

  bool MatchesRecordId(std::string_view record_id, std::string_view path) const override {
    return yarn::MatchesRecordId(layout_, record_id, path);
  }
  bool IsAppId(std::string_view text) const override { return yarn::ParseAppId(text).has_value(); }
  std::span<const std::string_view> GetKindNames() const override { return yarn::kKindNames; }
  RecordDigestSet ComputeRecordDigests(const Source& source) const override {
    return yarn::ComputeRecordDigests(source);
  }

  std::vector<RecordDetail> DecodeRecords(std::string_view record_id,
                                          bool show_secrets) const override {
    return yarn::DecodeRecords(*store_.source, std::string(record_id), show_secrets);
  }

 private:
  const Store& store_;
  const Configuration* configuration_;
  yarn::Settings settings_;
  const yarn::Layout& layout_ = yarn::GetLayout(store_.source->GetBackend());
  yarn::CheckResult check_result_;
};

}  // namespace

std::unique_ptr<Driver> CreateYarnDriver(const CommandContext& context, const Store& store) {
  return std::make_unique<YarnDriver>(context, store);
}

}  // namespace statefsck
