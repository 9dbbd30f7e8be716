#include "scanners/queries/timeline.h"

#include "formats/time.h"
#include "src/commands/commands.h"
#include "src/context/selectors.h"
#include "src/registry/registry.h"
#include "src/reports/table.h"

namespace statefsck {

int RunTimeline(const TimelineArguments& options) {
  const CommandContext context(options);
  const int64_t since =
      options.since.empty() ? 0 : ParseTimeOption("--since", options.since, context.GetNow());
  // Times are printed to the second, and a date without a time covers the whole day.
  const int64_t granularity_ms =
      options.until.size() == std::size("2027-01-31") - 1 ? kDayMs : 1000;
  const int64_t until =
      options.until.empty()
          ? INT64_MAX
          : ParseTimeOption("--until", options.until, context.GetNow()) + granularity_ms - 1;
  const Store store = context.OpenStoreForQuery();
  const std::unique_ptr<Driver> driver = CreateDriver(context, store);
  const RecordTable record_table = driver->List();
  const std::vector<Event> events = ListEvents(record_table, since, until);
  const Table table{
      "events",
      {{"time", "TIME"},
       {"event", "EVENT"},
       {"epoch", "EPOCH"},
       {"id", "ID"},
       {"user", "USER", 40},
       {"queue", "QUEUE", 60},
       {"damaged", "DAMAGED"},
       {"name", "NAME"}},
      events.size(),
      [&](size_t i, std::span<Cell> cells) {
        const Event& event = events[i];
        const auto epoch = [](int32_t number) {
          return number >= 0 ? Cell(int64_t{number}) : Cell();
        };
        cells = SetCells(cells, {Time{event.time}, ToString(event, record_table)});
        if (event.type == Event::Type::kRestart) {
          SetCells(cells, {epoch(record_table.restarts[event.index].epoch)});
          return;
        }
        const RecordRow& row = record_table.rows[event.index];
        const RecordRow& app = row.app != nullptr ? *row.app : row;
        SetCells(cells, {epoch(row.epoch), row.id, app.user, app.queue, row.damaged, app.name});
      }};
  PrintTables(options.format, {&table, 1});
  RequireComplete(record_table.first_unreadable_path);
  return 0;
}

}  // namespace statefsck
