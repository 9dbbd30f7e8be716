#include "scanners/spark/inventory.h"

#include <fmt/ranges.h>

#include <deque>

#include "formats/redaction.h"
#include "formats/text.h"
#include "scanners/core/parallel.h"
#include "scanners/spark/layout.h"

namespace statefsck::spark {

std::optional<RecordSummary> SummarizeEntry(const Entry& entry) {
  const std::optional<Kind> kind = ParseKindFromName(GetBaseName(entry.path));
  if (!kind || entry.type == NODE_ABSENT) return std::nullopt;
  const std::string_view bytes = entry.data.value_or("");
  return RecordSummary{std::string(entry.path),
                       *kind,
                       entry.type,
                       entry.fault,
                       std::string(entry.fault_detail),
                       entry.forbidden,
                       false,
                       bytes.size(),
                       ParseRecord(bytes)};
}

namespace {

// Returns the inventory of the entries that `walk` visits.
Inventory Summarize(std::string_view parent, const std::function<void(const Visitor&)>& walk) {
  std::vector<std::deque<RecordSummary>> parts(kMaxWorkerCount);
  std::vector<std::vector<std::string>> parents(parts.size());
  walk([&](int worker, const Entry& entry) {
    if (entry.path == parent) {
      if (entry.fault == FAULT_NONE) return;
      parts[worker].push_back({std::string(parent), Kind::kApp, entry.type, entry.fault,
                               std::string(entry.fault_detail)});
    } else if (GetParentPath(entry.path) != parent) {
      parents[worker].emplace_back(GetParentPath(entry.path));
    } else if (std::optional<RecordSummary> summary = SummarizeEntry(entry)) {
      summary->record.command = {};
      summary->record.name = RedactCredentials(summary->record.name);
      parts[worker].push_back(std::move(*summary));
    }
  });
  // RecordSummary is large, so sort pointers and move each summary only once.
  std::vector<RecordSummary*> sorted;
  for (std::deque<RecordSummary>& part : parts) {
    for (RecordSummary& summary : part) sorted.push_back(&summary);
  }
  std::ranges::sort(sorted, {}, &RecordSummary::path);
  Inventory all;
  all.reserve(sorted.size());
  for (RecordSummary* summary : sorted) all.push_back(std::move(*summary));
  for (const std::vector<std::string>& paths : parents) {
    for (const std::string& path : paths) {
      if (const RecordSummary* summary = FindRecordSummary(all, path))
        all[summary - all.data()].has_children = true;
    }
  }
  return all;
}

}  // namespace

Inventory Scan(const Source& store) {
  const std::string_view parent = GetRecordsParent(store);
  return Summarize(parent, [&](const Visitor& visit) { store.Walk(parent, visit); });
}

Inventory Rescan(const Inventory& base, const OverlaySource& result) {
  const std::string_view parent = GetRecordsParent(result);
  const Inventory written =
      Summarize(parent, [&](const Visitor& visit) { result.WalkReplaced(parent, visit); });
  const auto is_replaced = [&](const RecordSummary& summary) {
    return result.GetReplaced().contains(summary.path);
  };
  Inventory all;
  all.reserve(base.size() + written.size());
  auto next = written.begin();
  for (const RecordSummary& summary : base) {
    for (; next != written.end() && next->path < summary.path; ++next) all.push_back(*next);
    if (!is_replaced(summary)) all.push_back(summary);
  }
  all.insert(all.end(), next, written.end());
  for (RecordSummary& summary : all) {
    if (summary.has_children || is_replaced(summary))
      summary.has_children = !result.List(summary.path).empty();
  }
  return all;
}

const RecordSummary* FindRecordSummary(const Inventory& inventory, std::string_view path) {
  const auto found = std::ranges::lower_bound(inventory, path, {}, &RecordSummary::path);
  return found != inventory.end() && found->path == path ? &*found : nullptr;
}

std::string GetCanonicalPath(const Source& store, const Record& record) {
  constexpr size_t kMaxIdLength = 240;
  const auto is_invalid_character = [](uint8_t byte) { return byte == '/' || byte < ' '; };
  if (!record.kind || record.id.size() > kMaxIdLength ||
      std::ranges::any_of(record.id, is_invalid_character))
    return "";
  return JoinPath(GetRecordsParent(store), fmt::format("{}_{}", ToString(*record.kind), record.id));
}

std::string DescribeDamage(const RecordSummary& summary) {
  const Record& record = summary.record;
  if (summary.type == NODE_DIRECTORY || summary.type == NODE_SPECIAL) return "Is not a file.";
  switch (record.decode_error) {
    case DecodeError::kNoStream:
      return summary.size == 0 ? "Is empty." : "Is not a Java stream.";
    case DecodeError::kTruncated:
      return fmt::format("Its stream ends early, after {}.",
                         FormatCount(record.error_offset, "byte"));
    case DecodeError::kMalformedData:
      return fmt::format("Its stream is malformed within the first {}.",
                         FormatCount(record.error_offset, "byte"));
    case DecodeError::kClassDamaged:
      return fmt::format("The name or version of its class {} is damaged.", record.writers.damaged);
    case DecodeError::kOversizedArray:
      return "Claims an array that would fill the Master's heap.";
    case DecodeError::kLimitExceeded:
      return "Is too large or too deeply nested to be read.";
    case DecodeError::kNone:
      break;
  }
  if (!record.kind) return "Holds null, or an object that is no record.";
  if (record.kind != summary.kind)
    return fmt::format("Holds the record of {}.", TruncateUtf8(record.id, 200));
  return record.missing_field.empty() ? ""
                                      : fmt::format("Its field {} is null.", record.missing_field);
}

std::string DescribeRecordIdentity(const Record& record) {
  std::vector<std::string> parts;
  const auto add_part = [&](std::string_view prefix, const std::string& text,
                            std::string_view suffix = "") {
    if (!text.empty())
      parts.push_back(fmt::format("{}{}{}", prefix, TruncateUtf8(text, 200), suffix));
  };
  add_part("\"", record.name, "\"");
  add_part("by ", record.user);
  add_part("class ", record.main_class);
  add_part("Host ", record.host);
  if (record.cores) parts.push_back(FormatCount(*record.cores, "core"));
  if (record.memory_mb) parts.push_back(fmt::format("{} MiB", *record.memory_mb));
  if (record.supervised) parts.emplace_back(*record.supervised ? "supervised" : "not supervised");
  return parts.empty() ? "" : fmt::format("{}. ", fmt::join(parts, ", "));
}

}  // namespace statefsck::spark
