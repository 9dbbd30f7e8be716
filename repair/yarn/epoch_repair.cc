// Repairs the version and epoch records, which the RM reads first at every start.
#include <fmt/format.h>

#include "formats/yarn/protobuf_salvage.h"
#include "repair/yarn/repair_context.h"
#include "scanners/core/parallel.h"
#include "scanners/yarn/inventory_summary.h"

namespace statefsck::yarn {
namespace {

// Skipping epochs is harmless, and the observed maximum is only a lower bound.
constexpr int64_t kEpochMargin = 1000;

int64_t FilterImplausibleEpoch(int64_t epoch) {
  return epoch > 0 && epoch <= kMaxPlausibleEpoch ? epoch : 0;
}

// Diagnostics may contain container ids with epochs that appear nowhere else in the store.
int64_t FindMaxEpochInText(const Source& store) {
  std::vector<int64_t> max_epoch(kMaxWorkerCount);
  store.Walk(kAppRoot, [&](int worker, const Entry& entry) {
    max_epoch[worker] =
        std::max(max_epoch[worker], FindMaxEpoch(entry.data.value_or(""), kMaxPlausibleEpoch));
  });
  return std::ranges::max(max_epoch);
}

int64_t FindMaxObservedEpoch(const RepairContext& context) {
  int64_t max_epoch =
      std::max({context.settings.epoch_base, context.settings.log.max_observed_epoch,
                GetMaxContainerEpoch(context.GetInventory()),
                FindMaxEpochInText(context.plan_builder.GetResult())});
  for (const RecordCandidate& candidate : context.FindCandidates({.kind = Kind::kEpoch})) {
    pb::Epoch epoch;
    const bool is_valid = !ParseRecord(candidate.bytes, epoch) && !candidate.suspect;
    const bool is_in_range = is_valid && epoch.next() < kEpochLimit;
    max_epoch =
        std::max(max_epoch, is_in_range ? epoch.next() : FilterImplausibleEpoch(epoch.next()));
  }
  return max_epoch;
}

// Every RM start adds a delegation key with a higher id, and may issue a new cluster timestamp.
// Both remain visible after the apps that would prove the epoch have been evicted.
int64_t EstimateStartCount(const RepairContext& context) {
  const Inventory& store = context.GetInventory();
  // On ZooKeeper, each start also increments the version of the epoch znode.
  int64_t start_count = FilterImplausibleEpoch(
      context.plan_builder.GetResult().Read(kEpochPath).metadata().znode_version());
  for (const Key* key : store.keys) {
    start_count = std::max(start_count, FilterImplausibleEpoch(key->path_info.number));
  }
  std::set<int64_t> cluster_times;
  for (const AppRecordGroup& group : store.groups)
    cluster_times.insert(int64_t{group.id.cluster_time});
  return std::max<int64_t>(start_count, std::ssize(cluster_times));
}

// Wrapping epochs are unordered, so returns the midpoint of the largest gap between the epochs of
// non-final attempts.
int64_t ChooseUnusedWrappedEpoch(const Inventory& store, int64_t base, int64_t range) {
  std::set<int64_t> used_offsets;
  for (const Attempt* attempt : store.attempts) {
    if (!attempt->IsEnded() && attempt->epoch >= base)
      used_offsets.insert((attempt->epoch - base) % range);
  }
  if (used_offsets.empty()) return base + range / 2;
  int64_t previous = *used_offsets.rbegin() - range;
  std::pair<int64_t, int64_t> largest_gap;
  for (const int64_t offset : used_offsets) {
    largest_gap =
        std::max(largest_gap, {offset - previous, previous + (offset - previous + 1) / 2});
    previous = offset;
  }
  return base + (largest_gap.second + range) % range;
}

}  // namespace

void RepairEpoch(const RepairContext& context) {
  const Settings& settings = context.settings;
  pb::Epoch epoch;
  LossAssessment assessment;
  if (settings.epoch_range > 0) {
    epoch.set_next(ChooseUnusedWrappedEpoch(context.GetInventory(), settings.epoch_base,
                                            settings.epoch_range));
    assessment.reason = fmt::format(
        "Write epoch {}, far from those that running attempts began in. Epochs wrap on this "
        "cluster, so none is provably unused.",
        epoch.next());
  } else {
    const int64_t max_observed_epoch = FindMaxObservedEpoch(context);
    epoch.set_next(
        std::min(max_observed_epoch + EstimateStartCount(context) + kEpochMargin, kEpochLimit - 1));
    assessment.reason = fmt::format("Write epoch {}, well above the maximum observed epoch ({}).",
                                    epoch.next(), max_observed_epoch);
  }
  context.WriteOrRemoveRecord({.kind = Kind::kEpoch}, epoch.SerializeAsString(), assessment);
}

void RepairVersion(const RepairContext& context) {
  const pb::Version version = ChooseVersion(context.GetRecordLayout().GetLoaderTraits(),
                                            context.check_result.writer_releases);
  context.WriteOrRemoveRecord(
      {.kind = Kind::kVersion}, version.SerializeAsString(),
      {.reason = fmt::format("Write version 1.{}.", version.minor_number())});
}

}  // namespace statefsck::yarn
