// Rules for the entries that the RM reads first: the version, the epoch and the root directories.
#include <fmt/format.h>

#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/inventory_summary.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

// Any minor version is overwritten. A missing major reads as 0.
void CheckVersion(const RuleContext& context, bool started) {
  const Version* version = FindLoaded(context.store.versions);
  if (version == nullptr) {
    if (started && !context.store.IsUnreadable(kVersionPath)) {
      context.AddFinding(kVersionMissing, kVersionPath, "Does not exist.");
    }
  } else if (IsUndecodable(*version)) {
    context.AddFinding(kVersionCorrupt, *version, DescribeDecodeError(*version));
  } else if (IsUsable(*version) && version->major_number != 1) {
    if (version->is_complete) {
      context.AddFinding(kVersionMismatch, *version,
                         fmt::format("Says {}.{}.", version->major_number, version->minor_number));
    } else {
      context.AddFinding(kVersionCorrupt, *version,
                         version->size == 0 ? "Is empty." : "Parses, but holds no valid version.");
    }
  }
}

// The record holds the epoch of the next start, so it exceeds that of every stored container.
void CheckEpoch(const RuleContext& context, bool started) {
  if (!context.settings.work_preserving) return;
  const Counter* epoch = FindLoaded(context.store.epochs);
  if (epoch == nullptr) {
    if (started && !context.store.IsUnreadable(kEpochPath)) {
      context.AddFinding(kEpochMissing, kEpochPath, "Does not exist, though an RM has run before.");
    }
    return;
  }
  if (IsUndecodable(*epoch)) context.AddFinding(kEpochCorrupt, *epoch, DescribeDecodeError(*epoch));
  if (!IsUsable(*epoch)) return;
  // Every start stores at least 1.
  const int64_t max_used_epoch = std::max<int64_t>(GetMaxContainerEpoch(context.store), 0);
  if (!epoch->is_complete) {
    context.AddFinding(
        kEpochMissing, *epoch,
        epoch->size == 0 ? "Is empty, which reads as 0." : "Holds no epoch, which reads as 0.");
  } else if (epoch->value < 0 || epoch->value >= kEpochLimit) {
    context.AddFinding(kEpochOutOfRange, *epoch, fmt::format("Says {}.", epoch->value));
  } else if (epoch->value <= max_used_epoch && context.settings.epoch_range == 0) {
    context.AddFinding(
        kEpochTooLow, *epoch,
        fmt::format("Says {}, but epoch {} has been used.", epoch->value, max_used_epoch));
  }
}

void CheckRoots(const RuleContext& context) {
  const Inventory& store = context.store;
  for (const RequiredDirectory& root : store.layout->GetLoaderTraits().roots) {
    const auto matches_root = [&](const Record* entry) { return entry->path == root.path; };
    if (root.min_release <= context.writer_releases.oldest &&
        std::ranges::none_of(store.directories, matches_root) &&
        std::ranges::none_of(store.am_keys, matches_root) &&
        std::ranges::none_of(store.strays, matches_root) && !store.IsUnreadable(root.path)) {
      context.AddFinding(kDirectoryMissing, root.path,
                         "Does not exist, though an RM has run before.");
    }
  }
}

}  // namespace

void CheckStore(const RuleContext& context) {
  const bool started = context.store.WasStarted();
  CheckVersion(context, started);
  CheckEpoch(context, started);
  if (started) CheckRoots(context);
  if (!context.settings.recovery_enabled)
    context.AddFinding(kRecoveryDisabled, "", "The configuration does not turn recovery on.");
}

}  // namespace statefsck::yarn
