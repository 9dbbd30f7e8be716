#include "src/drivers/spark.h"

#include "repair/spark/convert.h"
#include "repair/spark/planner.h"
#include "scanners/spark/layout.h"
#include "scanners/spark/records.h"

namespace statefsck {
namespace {

constexpr Column kSparkColumns[] = {{"cores", "CORES"},
                                    {"memory_mb", "MEMORY_MB"},
                                    {"supervise", "SUPERVISED"},
                                    {"endpoint", "ENDPOINT", 80},
                                    {"main_class", "MAIN_CLASS", 80}};

class SparkDriver : public Driver {
 public:
  SparkDriver(const CommandContext& context, const Store& store)
      : options_(context.GetArguments()),
        store_(store),
        configuration_(context.GetSparkConfiguration()) {}

  StoreReport CheckState() override {
    settings_.version = options_.spark;
    if (configuration_ && store_.source->GetBackend() == Backend::kFileSystem)
      settings_.codec = configuration_->GetCodec();
    check_result_ = spark::CheckState(*store_.source, settings_);
    const size_t apps =
        std::ranges::count(check_result_.inventory, spark::Kind::kApp, &spark::RecordSummary::kind);
    return {.location = store_.location,
            .system = "spark-master",
            .daemon = store_.GetDaemonName(),
            .backend = store_.source->GetBackend(),
            .contents = DescribeContents(check_result_),
            .apps = apps,
            .running = apps,
            .release = "Spark " + spark::ToString(check_result_.releases),
            .configuration = configuration_ ? options_.conf : "",
            .findings = check_result_.findings};
  }

  Findings PlanRepair(PlanBuilder& plan_builder, const AppRepairArguments& options,
                      std::vector<Store> backups) override {
    if (!options.kill.empty() || !options.app_queues.empty()) {
      throw Error("--kill and --app-queue are for a ResourceManager's store");
    }
    return spark::PlanRepair(plan_builder, check_result_, settings_, backups);
  }

  Findings PlanPrune(PlanBuilder& /*plan_builder*/, const PruneOptions& /*prune_options*/,
                     PruneStatistics& /*prune_statistics*/) override {
    throw Error("a Spark Master stores only what is running, so {} has nothing to prune",
                store_.location);
  }

  void CopyTo(MemorySource& copy, bool /*is_local*/) const override {
    spark::Convert(*store_.source, check_result_.inventory, copy);
  }

  RecordTable List() override {
    if (check_result_.inventory.empty()) check_result_.inventory = spark::Scan(*store_.source);
    return spark::ListRecords(check_result_.inventory);
  }

  std::optional<RecordDetail> DecodeRecord(const Entry& entry, bool show_secrets) const override {
    return spark::DecodeRecord(entry, show_secrets);
  }
  bool MatchesRecordId(std::string_view record_id, std::string_view path) const override {
    return spark::MatchesRecordId(record_id, path);
  }
  std::span<const Column> GetExtraColumns() const override { return kSparkColumns; }
  bool HasStatesAndQueues() const override { return false; }
  bool IsAppId(std::string_view text) const override {
    return text.starts_with("app-") || text.starts_with("driver-");
  }
  std::span<const std::string_view> GetKindNames() const override { return spark::kKindNames; }
  RecordDigestSet ComputeRecordDigests(const Source& source) const override {
    return spark::ComputeRecordDigests(source);
  }

  std::vector<RecordDetail> DecodeRecords(std::string_view record_id,
                                          bool show_secrets) const override {
    return spark::DecodeRecords(*store_.source, record_id, show_secrets);
  }

 private:
  const StoreArguments& options_;
  const Store& store_;
  const std::optional<SparkConfiguration>& configuration_;
  spark::Settings settings_;
  spark::CheckResult check_result_;
};

}  // namespace

std::unique_ptr<Driver> CreateSparkDriver(const CommandContext& context, const Store& store) {
  return std::make_unique<SparkDriver>(context, store);
}

}  // namespace statefsck
