#include "scanners/spark/records.h"

#include <fmt/format.h>
#include <xxhash.h>

#include <mutex>
#include <set>

#include "formats/path.h"
#include "formats/redaction.h"
#include "formats/text.h"
#include "formats/time.h"
#include "scanners/spark/layout.h"

namespace statefsck::spark {
namespace {

std::string_view GetIdFromName(std::string_view path) {
  std::string_view name = GetBaseName(path);
  ConsumeUntil(name, '_');
  return name;
}

class FieldList {
 public:
  explicit FieldList(bool show_secrets) : show_secrets_(show_secrets) {}

  void Add(const char* name, const std::string& text) {
    if (!text.empty())
      fields.push_back({name, show_secrets_ ? text : RedactCredentials(text), false, text});
  }

  template <typename Number>
  void Add(const char* name, const std::optional<Number>& number) {
    if (number) fields.push_back({name, *number});
  }

  // Redacts the credentials before the last "@", and the query, which may contain a signature.
  void AddUrl(const char* name, const std::string& stored) {
    std::string url = stored;
    if (!show_secrets_) {
      if (const size_t query = url.find_first_of("?;"); query != std::string::npos) {
        url.replace(query + 1, std::string::npos, kHidden);
      }
      if (const size_t at = url.rfind('@'); at != std::string::npos) {
        const size_t scheme = url.find("://");
        const size_t start = scheme < at ? scheme + 3 : 0;
        url.replace(start, at - start, kHidden);
      }
    }
    if (!url.empty()) fields.push_back({name, url, false, stored});
  }

  void AddSecrets(const char* name, const std::vector<std::string>& texts) {
    for (const std::string& text : texts) fields.push_back({name, Secret(text), true, text});
  }

  std::string Secret(const std::string& text) const { return show_secrets_ ? text : kHidden; }

  Field::Group fields;

 private:
  static constexpr const char* kHidden = "(hidden)";
  bool show_secrets_;
};

FieldList BuildSummaryFields(const Record& record, bool show_secrets) {
  FieldList list(show_secrets);
  list.Add("cores", record.cores);
  list.Add("memory_mb", record.memory_mb);
  list.Add("endpoint", record.endpoint);
  list.Add("main_class", record.main_class);
  list.Add("supervise", record.supervised);
  return list;
}

Field::Group BuildCommandFields(const Command& command, bool show_secrets) {
  FieldList list(show_secrets);
  list.Add("main_class", command.main_class);
  list.AddSecrets("arguments", command.arguments);
  list.AddSecrets("java_options", command.java_options);
  list.AddSecrets("class_path", command.class_path);
  Field::Group environment;
  for (const auto& [name, value] : command.environment)
    environment.push_back({name, list.Secret(value), false, value});
  if (!environment.empty()) list.fields.push_back({"environment", environment});
  return list.fields;
}

Field::Group BuildFields(const Record& record, bool show_secrets) {
  FieldList list(show_secrets);
  list.Add("id", record.id);
  list.Add("name", record.name);
  list.Add("user", record.user);
  list.Add("started", record.started ? FormatTime(*record.started) : "");
  std::ranges::move(BuildSummaryFields(record, show_secrets).fields,
                    std::back_inserter(list.fields));
  list.Add("executor_cores", record.executor_cores);
  list.Add("initial_executors", record.initial_executors);
  list.Add("host", record.host);
  list.Add("port", record.port);
  list.AddUrl("web_url", record.web_url);
  list.AddUrl("jar_url", record.jar_url);
  list.AddUrl("event_log_url", record.event_log_url);
  list.Add("event_log_codec", record.event_log_codec);
  Field::Group resources;
  for (const auto& [name, amount] : record.resources) resources.push_back({name, amount});
  if (!resources.empty()) list.fields.push_back({"resources", resources});
  const Field::Group command = BuildCommandFields(record.command, show_secrets);
  if (!command.empty()) list.fields.push_back({"command", command});
  return list.fields;
}

}  // namespace

RecordTable ListRecords(const Inventory& inventory) {
  RecordTable table;
  for (const RecordSummary& stored : inventory) {
    if (!stored.WasRead()) {
      table.first_unreadable_path = stored.path;
      continue;
    }
    const Record& record = stored.record;
    table.rows.push_back({.kind = ToString(stored.kind),
                          .id = GetIdFromName(stored.path),
                          .user = record.user,
                          .name = record.name,
                          .started = record.started.value_or(0),
                          .path = stored.path,
                          .size = stored.size,
                          .damaged = !DescribeDamage(stored).empty(),
                          .extra_fields = BuildSummaryFields(record, false).fields});
  }
  return table;
}

std::optional<RecordDetail> DecodeRecord(const Entry& entry, bool show_secrets) {
  const std::optional<RecordSummary> stored = SummarizeEntry(entry);
  if (!stored) return std::nullopt;
  const Record& record = stored->record;
  const bool has_error_offset = record.decode_error == DecodeError::kTruncated ||
                                record.decode_error == DecodeError::kMalformedData;
  return RecordDetail{ToString(stored->kind),
                      std::string(GetIdFromName(entry.path)),
                      stored->path,
                      stored->size,
                      stored->WasRead() ? DescribeDamage(*stored) : "Could not be read.",
                      BuildFields(record, show_secrets),
                      has_error_offset ? std::optional(record.error_offset) : std::nullopt};
}

bool MatchesRecordId(std::string_view record_id, std::string_view path) {
  return ParseKindFromName(GetBaseName(path)) &&
         (record_id == path || record_id == GetBaseName(path) || record_id == GetIdFromName(path));
}

std::vector<RecordDetail> DecodeRecords(const Source& store, std::string_view record_id,
                                        bool show_secrets) {
  const std::string_view parent = GetRecordsParent(store);
  std::set<std::string> paths = {JoinPath(parent, GetBaseName(record_id))};
  for (const std::string_view kind : kKindNames)
    paths.insert(JoinPath(parent, fmt::format("{}_{}", kind, record_id)));
  std::vector<RecordDetail> details;
  for (const std::string& path : paths) {
    const Node node =
        IsContainedPath(path) && MatchesRecordId(record_id, path) ? store.Read(path) : Node();
    if (auto detail = DecodeRecord(ToEntry(path, node), show_secrets))
      details.push_back(std::move(*detail));
  }
  return details;
}

// Hashes the decompressed bytes, so a digest does not depend on the codec.
RecordDigestSet ComputeRecordDigests(const Source& store) {
  RecordDigestSet digests;
  std::mutex digests_mutex;
  store.Walk(GetRecordsParent(store), [&](int /*worker*/, const Entry& entry) {
    const std::optional<Kind> kind = ParseKindFromName(GetBaseName(entry.path));
    const std::string bytes = DecompressRecord(entry.data.value_or(""));
    const std::scoped_lock lock(digests_mutex);
    if (entry.fault != FAULT_NONE || (kind && entry.type == NODE_LINK))
      digests.first_unreadable_path = entry.path;
    if (!kind || entry.type == NODE_ABSENT || GetParentPath(entry.path) != GetRecordsParent(store))
      return;
    digests.records.push_back({ToString(*kind), std::string(GetIdFromName(entry.path)),
                               std::string(entry.path), XXH3_64bits(bytes.data(), bytes.size())});
  });
  return digests;
}

}  // namespace statefsck::spark
