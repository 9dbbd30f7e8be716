#include <fmt/ranges.h>
#include <spdlog/spdlog.h>

#include "formats/text.h"
#include "scanners/sources/memory.h"
#include "scanners/sources/revision_history.h"
#include "src/commands/commands.h"
#include "src/context/selectors.h"
#include "src/registry/registry.h"
#include "src/reports/table.h"

namespace statefsck {
namespace {

constexpr Column kRowColumns[] = {{"kind", "KIND"},
                                  {"id", "ID"},
                                  {"state", "STATE"},
                                  {"final_status", "OUTCOME"},
                                  {"user", "USER", 40},
                                  {"queue", "QUEUE", 60},
                                  {"started", "STARTED"},
                                  {"finished", "ENDS"},
                                  {"size", "SIZE"},
                                  {"damaged", "DAMAGED"},
                                  {"type"},
                                  {"path"}};

// The last value of each deleted record, and the revision that deleted it.
class DeletedRecordIndex {
 public:
  explicit DeletedRecordIndex(const Store& store)
      : history_(RequireHistory(store, "--deleted")),
        backend_(store.source->GetBackend()),
        records_(std::make_shared<MemorySource>(backend_)) {
    const std::span<const Revision> all = history_.GetAll();
    for (size_t end = 0; end < all.size();) {
      const Revision* last = nullptr;
      for (const std::string_view path = all[end].path; end < all.size() && all[end].path == path;
           ++end) {
        if (!all[end].deleted) last = &all[end];
      }
      // The deletion may have been in a log that has been purged.
      const bool is_deleted = all[end - 1].deleted || (backend_ == Backend::kZooKeeper &&
                                                       !Exists(store.source->Read(last->path)));
      if (last == nullptr || !is_deleted) continue;
      records_->Add({.path = last->path,
                     .type = backend_ == Backend::kZooKeeper ? NODE_ZNODE : NODE_FILE,
                     .data = last->data});
      const Revision& deletion = all[end - 1];
      revision_infos_[last->path] =
          deletion.deleted ? RevisionInfo{FormatRevisionNumber(deletion, backend_), deletion.time}
                           : RevisionInfo();
    }
    records_->Finalize();
  }

  std::shared_ptr<const Source> GetRecords() const { return records_; }

  // GetRecords() also contains the ancestors of deleted records, which may still exist.
  bool ContainsPath(std::string_view path) const { return revision_infos_.contains(path); }
  const RevisionInfo& GetRevisionInfo(std::string_view path) const {
    return revision_infos_.at(path);
  }

 private:
  RevisionHistory history_;
  Backend backend_;
  std::shared_ptr<MemorySource> records_;
  std::map<std::string_view, RevisionInfo> revision_infos_;
};

Cell ToCell(const Field::Group& fields, std::string_view name) {
  const auto field = std::ranges::find(fields, name, &Field::name);
  if (field == fields.end()) return {};
  if (const auto* number = std::get_if<int64_t>(&field->value)) return *number;
  if (const auto* flag = std::get_if<bool>(&field->value)) return *flag;
  return std::string_view(std::get<std::string>(field->value));
}

void SortRows(std::vector<const RecordRow*>& rows, std::string_view key, bool reverse) {
  const auto sort_by = [&](std::string_view name, auto member) {
    if (key != name) return;
    std::vector<std::pair<std::remove_cvref_t<decltype(rows[0]->*member)>, const RecordRow*>> keyed;
    keyed.reserve(rows.size());
    for (const RecordRow* row : rows) keyed.emplace_back(row->*member, row);
    std::ranges::sort(keyed);
    std::ranges::transform(keyed, rows.begin(), [](const auto& item) { return item.second; });
  };
  for (const auto& [name, member] : {std::pair("user", &RecordRow::user),
                                     {"queue", &RecordRow::queue},
                                     {"state", &RecordRow::state},
                                     {"name", &RecordRow::name},
                                     {"kind", &RecordRow::kind},
                                     {"outcome", &RecordRow::outcome}})
    sort_by(name, member);
  sort_by("started", &RecordRow::started);
  sort_by("finished", &RecordRow::finished);
  sort_by("ends", &RecordRow::finished);
  sort_by("size", &RecordRow::size);
  if (reverse) std::ranges::reverse(rows);
}

// Without --kind, selectors return only apps.
std::vector<const RecordRow*> SelectRows(const ListArguments& options,
                                         const CommandContext& context, const Driver& driver,
                                         const RecordTable& record_table) {
  for (const std::string& kind : options.kinds) {
    if (std::ranges::count(driver.GetKindNames(), kind) == 0)
      throw Error("--kind {} is none of {}", kind, fmt::join(driver.GetKindNames(), ", "));
  }
  const PruneOptions selectors =
      ParsePruneOptions(options, ReadIdFiles(options), context.GetNow(),
                        [&](std::string_view text) { return driver.IsAppId(text); });
  std::vector<const RecordRow*> rows;
  if (!selectors.apps.empty() || !selectors.expired_tokens) {
    const bool apps_only = options.kinds.empty() && !selectors.apps.empty();
    rows = SelectRecordRows(record_table,
                            apps_only ? std::vector<std::string>{"app", "driver"} : options.kinds,
                            selectors.apps);
  }
  if (selectors.expired_tokens) {
    std::erase_if(rows, [](const RecordRow* row) { return row->kind == "token"; });
    for (const RecordRow& row : record_table.rows) {
      if (IsExpiredToken(row, context.GetNow())) rows.push_back(&row);
    }
  }
  SortRows(rows, options.sort, options.reverse);
  return rows;
}

}  // namespace

int RunList(const ListArguments& options) {
  if (options.raw) return RunListRaw(options);
  const CommandContext context(options);
  Store store = context.OpenStoreForQuery();
  std::optional<DeletedRecordIndex> deleted_records;
  if (options.deleted) {
    deleted_records.emplace(store);
    if (const auto deletion = DescribeDeletion(*store.source, "", store))
      spdlog::warn("{}", EscapeControlCharacters(*deletion));
    store.source = deleted_records->GetRecords();
  }
  const std::unique_ptr<Driver> driver = CreateDriver(context, store);
  if (!driver->HasStatesAndQueues() && (!options.states.empty() || !options.queues.empty())) {
    throw Error("a {} stores no state or queue: all that it stores is running or waiting",
                store.GetDaemonName());
  }
  const RecordTable record_table = driver->List();
  std::vector<const RecordRow*> rows = SelectRows(options, context, *driver, record_table);
  if (deleted_records)
    std::erase_if(rows,
                  [&](const RecordRow* row) { return !deleted_records->ContainsPath(row->path); });

  Table table{"records", {std::begin(kRowColumns), std::end(kRowColumns)}, rows.size()};
  const std::span<const Column> extras = driver->GetExtraColumns();
  std::ranges::copy(extras, std::back_inserter(table.columns));
  if (deleted_records)
    table.columns.insert(table.columns.end(), {{"deleted", "DELETED"}, {"version", "VERSION"}});
  table.columns.push_back({"name", "NAME"});
  table.fill = [&](size_t i, std::span<Cell> cells) {
    const RecordRow& row = *rows[i];
    cells.back() = row.name;
    cells = SetCells(cells, {row.kind, row.id, row.state, row.outcome, row.user, row.queue,
                             Time{row.started}, Time{row.finished}, static_cast<int64_t>(row.size),
                             row.damaged, row.type, row.path});
    for (const Column& column : extras)
      cells = SetCells(cells, {ToCell(row.extra_fields, column.key)});
    if (deleted_records)
      SetCells(cells, {Time{deleted_records->GetRevisionInfo(row.path).time},
                       deleted_records->GetRevisionInfo(row.path).number});
  };
  PrintTables(options.format, {&table, 1});
  RequireComplete(record_table.first_unreadable_path);
  return 0;
}

}  // namespace statefsck
