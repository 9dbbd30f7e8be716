#include "formats/text.h"
#include "scanners/core/parallel.h"
#include "src/commands/commands.h"
#include "src/registry/registry.h"
#include "src/reports/table.h"

namespace statefsck {
namespace {

struct DiffOperand {
  DiffOperand(const DiffArguments& options, const CommandContext& context, Store opened)
      : store(std::move(opened)),
        driver(CreateDriver(context, store)),
        digests(driver->ComputeRecordDigests(*store.source)),
        show_secrets(options.show_secrets) {
    RequireComplete(digests.first_unreadable_path);
  }

  Field::Group BuildFields(const RecordDigest& record) const {
    if (record.value) return {{"value", *record.value}};
    const Node node = store.source->Read(record.path);
    RecordDetail detail =
        driver->DecodeRecord(ToEntry(record.path, node), show_secrets).value_or(RecordDetail());
    if (!detail.damage.empty()) detail.fields.push_back({"(damage)", detail.damage});
    return std::move(detail.fields);
  }

  Store store;
  std::unique_ptr<Driver> driver;
  RecordDigestSet digests;
  bool show_secrets;
};

struct DiffLine {
  std::string_view change;
  const RecordDigest* record;
  FieldDifference field;
};

std::vector<DiffLine> BuildDiffLines(const RecordPair& pair, const DiffOperand& a,
                                     const DiffOperand& b) {
  const auto [record_a, record_b] = pair;
  if (record_b == nullptr) return {{"removed", record_a}};
  if (record_a == nullptr) return {{"added", record_b}};
  std::vector<DiffLine> lines;
  for (FieldDifference& field :
       FindDifferingFields(a.BuildFields(*record_a), b.BuildFields(*record_b)))
    lines.push_back({"changed", record_a, std::move(field)});
  if (lines.empty()) lines.push_back({"changed", record_a, {"(encoding)"}});
  return lines;
}

}  // namespace

int RunDiff(const DiffArguments& options) {
  const CommandContext context(options);
  ConnectionOptions current_options = context.GetConnectionOptions();
  current_options.at.reset();
  const DiffOperand a(options, context,
                      context.OpenStoreForQuery({context.ResolveLocation(options.locations[0])},
                                                context.GetConnectionOptions()));
  const DiffOperand b(
      options, context,
      context.OpenStoreForQuery({context.ResolveLocation(options.locations[1])}, current_options));
  if (a.store.GetDaemonName() != b.store.GetDaemonName())
    throw Error("{} is a {}'s store, and {} is not", a.store.location, a.store.GetDaemonName(),
                b.store.location);
  const std::vector<RecordPair> pairs = FindDifferingRecords(a.digests, b.digests);
  std::vector<std::vector<DiffLine>> by_record(pairs.size());
  ParallelFor(pairs.size(), 64,
              [&](int /*worker*/, size_t i) { by_record[i] = BuildDiffLines(pairs[i], a, b); });
  std::vector<const DiffLine*> lines;
  for (const std::vector<DiffLine>& record_lines : by_record) {
    for (const DiffLine& line : record_lines) lines.push_back(&line);
  }
  const Table table{"differences",
                    {{"change", "CHANGE"},
                     {"kind", "KIND"},
                     {"id", "ID"},
                     {"field", "FIELD"},
                     {"a", "A", 60},
                     {"b", "B", 200}},
                    lines.size(),
                    [&](size_t i, std::span<Cell> cells) {
                      const auto& [change, record, field] = *lines[i];
                      const auto cell = [&](const std::optional<std::string>& text) {
                        return text ? Cell(text->empty() && options.format == "text"
                                               ? R"("")"
                                               : std::string_view(*text))
                                    : Cell();
                      };
                      SetCells(cells, {change, record->kind, record->id,
                                       field.field.empty() ? Cell() : std::string_view(field.field),
                                       cell(field.a), cell(field.b)});
                    }};
  PrintTables(options.format, {&table, 1});
  if (options.format == "text")
    fmt::print("{}\n", pairs.empty()
                           ? "No difference."
                           : "\n" + FormatCount(pairs.size(), "record") + " not the same.");
  return options.exit_code && !pairs.empty() ? 1 : 0;
}

}  // namespace statefsck
