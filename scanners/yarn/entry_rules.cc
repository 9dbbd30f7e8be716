// Rules for entries of any record kind: accessibility, checksums, temporary files and strays.
#include <fmt/format.h>

#include <unordered_set>

#include "formats/hdfs/shell_output.h"
#include "formats/path.h"
#include "scanners/core/finding_types.h"
#include "scanners/hdfs/finding_types.h"
#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

// The RM opens neither part of the proxy CA unless both exist.
bool IsOpened(const Inventory& store, const Record& record) {
  const Kind kind = record.path_info.kind;
  if (kind != Kind::kCaCertificate && kind != Kind::kCaKey) return record.IsLoaded();
  return record.IsLoaded() && std::ranges::count_if(store.proxy_ca_records, &Record::IsLoaded) == 2;
}

template <typename Summary>
void CheckBytes(const RuleContext& context, const Summary& record) {
  if (!IsOpened(context.store, record)) return;
  if (record.forbidden) {
    context.AddFinding(kEntryForbidden, record, "Its owner and mode shut the RM out.");
  }
  if (record.unwritable && !record.forbidden && !IsRecord(record.path_info.kind) &&
      record.path_info.kind < Kind::kStray) {
    context.AddFinding(kDirectoryUnwritable, record.path,
                       "Its owner and mode keep the RM from writing in it.");
  }
  if (record.decode_error == DecodeError::kLost)
    context.AddFinding(kBlockLost, record, DescribeDecodeError(record));
  if (record.decode_error == DecodeError::kCorruptBlock)
    context.AddFinding(kBlockCorrupt, record, DescribeDecodeError(record));
  if (record.checksum == Checksum::kFails) {
    context.AddFinding(kChecksumMismatch, record,
                       record.IsDecoded()
                           ? "Parses, but fails its checksum."
                           : DescribeDecodeError(record) + " It fails its checksum.");
  } else if (record.checksum == Checksum::kLongerThanData && record.IsDecoded() &&
             record.size > 0 && IsRecord(record.path_info.kind)) {
    context.AddFinding(kRecordShortened, record,
                       fmt::format("Truncated after {}.", FormatCount(record.size, "byte")));
  }
}

// The RM cannot rename its update over this file, and then renames this file to EpochNode instead.
bool IsStaleEpochUpdate(const Inventory& store, const Record& record) {
  if (!store.on_hdfs || record.path_info.kind != Kind::kEpoch || !record.path.ends_with(".new"))
    return false;
  const Counter* epoch = FindLoaded(store.epochs);
  const auto& update = static_cast<const Counter&>(record);
  return record.decode_error != DecodeError::kUnreadable &&
         (!update.is_complete || epoch == nullptr || update.value <= epoch->value);
}

template <typename Summary>
bool ReopensEndedRecord(const Inventory& store, const Summary& update) {
  const auto reopens = [&](const auto& records) {
    return IsUsable(update) && std::ranges::any_of(records, [&](const auto* record) {
             return record->superseded && record->is_complete && record->IsEnded() &&
                    record->path == StripStageSuffix(update.path);
           });
  };
  if constexpr (std::is_same_v<Summary, App>) {
    return !update.IsEnded() && reopens(store.FindAppGroup(update.GetGroupId()).apps);
  } else if constexpr (std::is_same_v<Summary, Attempt>) {
    return !update.IsEnded() && reopens(store.FindAppGroup(update.GetGroupId().app).attempts);
  } else {
    return false;
  }
}

// `loaded_paths` contains the paths at which the RM will find a record.
template <typename Summary>
void CheckTemporaryFile(const RuleContext& context, const Summary& record,
                        const std::unordered_set<std::string_view>& loaded_paths) {
  const PathInfo& path_info = record.path_info;
  // A missing version or epoch is reported by a separate rule.
  const bool is_only_copy = IsRecord(path_info.kind) && path_info.is_canonical &&
                            path_info.kind > Kind::kEpoch &&
                            !loaded_paths.contains(StripStageSuffix(record.path));
  if (record.decode_error == DecodeError::kMissing) {
    if (is_only_copy && path_info.stage == WriteStage::kInPlace) {
      context.AddFinding(kRecordMissing, record, "The file is missing, and its sidecar is not.");
    } else {
      context.AddFinding(kTemporaryFile, GetSidecarPath(record.path), "A sidecar without its file.")
          .SetSeverity(Severity::kNotice);
    }
  } else if (path_info.stage == WriteStage::kPromoted &&
             ReopensEndedRecord(context.store, record)) {
    context.AddFinding(kTemporaryFile, record,
                       "Is open, and the RM would move it over a record that has ended.");
  } else if (path_info.stage == WriteStage::kPromoted) {
    context
        .AddFinding(kTemporaryFile, record,
                    fmt::format("At its next start the RM moves this over {}, unchecked.",
                                GetBaseName(StripStageSuffix(record.path))))
        .SetSeverity(Severity::kNotice);
  } else if (IsStaleEpochUpdate(context.store, record)) {
    context.AddFinding(kTemporaryFile, record,
                       "The RM's next update of the epoch would put this in its place.");
  } else if (is_only_copy && record.is_complete && record.checksum != Checksum::kFails) {
    context.AddFinding(kRecordUncommitted, record, "Is intact, but was never moved into place.");
  } else {
    context.AddFinding(kTemporaryFile, record, "The RM does not use this file.")
        .SetSeverity(Severity::kNotice);
  }
}

bool IsTemporaryFile(const Record& record) {
  return record.path_info.stage != WriteStage::kInPlace ||
         record.decode_error == DecodeError::kMissing;
}

void CheckTemporaryFiles(const RuleContext& context) {
  std::unordered_set<std::string_view> expected;
  context.store.ForEachRecord([&](const Record& record) {
    if (IsTemporaryFile(record)) expected.insert(StripStageSuffix(record.path));
  });
  std::unordered_set<std::string_view> loaded_paths;
  context.store.ForEachRecord([&](const Record& record) {
    const std::string_view canonical_path = StripStageSuffix(record.path);
    if (record.IsLoaded() && expected.contains(canonical_path)) loaded_paths.insert(canonical_path);
  });
  context.store.ForEachRecord([&](const auto& record) {
    if (IsTemporaryFile(record) && context.IsReadByRelease(record.path_info))
      CheckTemporaryFile(context, record, loaded_paths);
  });
}

void CheckStray(const RuleContext& context, const Record& stray) {
  if (stray.decode_error == DecodeError::kMissing || stray.superseded) return;
  if (stray.path == kCopyGuard) context.AddFinding(kCopyUnfinished, stray, "Marks half a copy.");
  if (stray.path_info.kind == Kind::kFatalStray) {
    context
        .AddFinding(kStrayFatal, stray,
                    stray.decode_error == DecodeError::kNotAFile
                        ? "Only regular files may be here."
                        : "Does not belong here under this name.")
        .SetBlockingReleases(MakeReleasesSince(stray.path_info.min_release), Severity::kNotice);
  } else if (stray.path_info.kind == Kind::kUndeletableStray) {
    context.AddFinding(kStrayUndeletable, stray, "Is not an attempt.");
  } else if (stray.path_info.stage == WriteStage::kInPlace) {
    context.AddFinding(kStrayEntry, stray, "Is not part of the store.");
  }
}

}  // namespace

void CheckEntries(const RuleContext& context) {
  for (const UnreadableEntry* entry : context.store.first_unreadable_path) {
    if (context.IsReadByRelease(entry->path_info))
      AddUnreadableFinding(entry->path, entry->fault, entry->detail, context.findings);
  }
  context.store.ForEachRecord([&](const auto& record) {
    if (context.IsReadByRelease(record.path_info)) CheckBytes(context, record);
    if (!record.path_info.is_canonical && record.path.ends_with(hdfs::kCopyingSuffix) &&
        !context.store.on_hdfs) {
      context.AddFinding(kCopyInterrupted, record.path, "Is half a copy.");
    }
  });
  if (context.store.has_temporary_files) CheckTemporaryFiles(context);
  for (const Record* stray : context.store.strays) CheckStray(context, *stray);
}

}  // namespace statefsck::yarn
