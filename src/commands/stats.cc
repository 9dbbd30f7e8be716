#include "scanners/queries/statistics.h"
#include "src/commands/commands.h"
#include "src/registry/registry.h"
#include "src/reports/table.h"

namespace statefsck {
namespace {

Table BuildUsageTable(std::string_view key, Column name, std::string_view count_heading,
                      const std::vector<UsageTotal>& usage) {
  return {key,
          {name, {"count", count_heading}, {"bytes", "BYTES"}},
          usage.size(),
          [&](size_t i, std::span<Cell> cells) {
            SetCells(cells, {usage[i].name, usage[i].count, usage[i].bytes});
          }};
}

}  // namespace

int RunStats(const StatsArguments& options) {
  const CommandContext context(options);
  const Store store = context.OpenStoreForQuery();
  const std::unique_ptr<Driver> driver = CreateDriver(context, store);
  const RecordTable record_table = driver->List();
  UsageBreakdown usage = ComputeUsage(record_table);
  if (options.format == "text") {
    usage.by_user = MergeRemainder(std::move(usage.by_user), options.top);
    usage.by_queue = MergeRemainder(std::move(usage.by_queue), options.top);
  }
  const std::vector<const RecordRow*> largest = FindLargestRows(record_table, options.top);
  std::vector<UsageTotal> fields;
  for (const RecordRow* row : largest) {
    const Node node = store.source->ReadNode(row->path);
    fields.push_back(
        FindLargestField(driver->DecodeRecord(ToEntry(row->path, node), /*show_secrets=*/false)
                             .value_or(RecordDetail())
                             .fields));
  }
  std::vector<Reply> replies;
  if (store.source->GetBackend() == Backend::kZooKeeper && !record_table.rows.empty())
    replies = {FindLargestRead(record_table), FindLargestListing(record_table)};
  const int64_t limit = context.GetSettings(store).GetReplyLimit();

  const std::vector<Table> tables = {
      BuildUsageTable("kinds", {"kind", "KIND"}, "RECORDS", usage.by_kind),
      BuildUsageTable("states", {"state", "STATE"}, "APPS", usage.by_state),
      BuildUsageTable("users", {"user", "USER", 60}, "APPS", usage.by_user),
      BuildUsageTable("queues", {"queue", "QUEUE", 60}, "APPS", usage.by_queue),
      {"largest",
       {{"id", "LARGEST RECORDS"},
        {"kind"},
        {"path"},
        {"bytes", "BYTES"},
        {"field_bytes", "OF THEM"},
        {"field", "IN THE FIELD"}},
       largest.size(),
       [&](size_t i, std::span<Cell> cells) {
         const RecordRow& row = *largest[i];
         SetCells(cells, {row.id, row.kind, row.path, static_cast<int64_t>(row.size),
                          fields[i].bytes, fields[i].name});
       }},
      {"zookeeper_limits",
       {{"reply", "LARGEST ZOOKEEPER REPLY"},
        {"bytes", "BYTES"},
        {"limit", "LIMIT"},
        {"room", "ROOM"},
        {"room_for_children", "MORE CHILDREN"},
        {"path", "PATH"}},
       replies.size(),
       [&](size_t i, std::span<Cell> cells) {
         const Reply& reply = replies[i];
         const int64_t headroom = limit - reply.bytes;
         SetCells(cells, {std::string_view(reply.children > 0 ? "listing" : "record"), reply.bytes,
                          limit, headroom,
                          reply.children > 0 ? Cell(headroom * reply.children /
                                                    (reply.bytes - zookeeper::kReplyOverhead))
                                             : Cell(),
                          reply.path});
       }}};
  PrintTables(options.format, tables);
  RequireComplete(record_table.first_unreadable_path);
  return 0;
}

}  // namespace statefsck
