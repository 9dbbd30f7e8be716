#include <mutex>

#include "formats/digest.h"
#include "formats/hadoop/checksum_file.h"
#include "src/commands/commands.h"
#include "src/context/context.h"
#include "src/reports/table.h"

namespace statefsck {
namespace {

struct RawRow {
  std::string path;
  int64_t size;  // -1 for ZooKeeper's null.
  std::string sha256;
};

RawRow MakeRawRow(std::string path, std::optional<std::string_view> data) {
  return {std::move(path), data ? std::ssize(*data) : -1,
          EncodeHex(ComputeSha256(data.value_or("")))};
}

}  // namespace

int RunListRaw(const ListArguments& options) {
  const CommandContext context(options);
  const auto [source, start] = OpenRaw(context.GetLocations(), context.GetConnectionOptions());
  std::vector<RawRow> rows;
  std::mutex rows_mutex;
  const bool absolute = source->GetBackend() == Backend::kZooKeeper;
  source->Walk(start, [&](int /*worker*/, const Entry& entry) {
    if (entry.fault != FAULT_NONE)
      throw Error("cannot read {}: {}", entry.path, entry.fault_detail);
    std::vector<RawRow> found;
    if (entry.type == NODE_FILE || entry.type == NODE_ZNODE) {
      found.push_back(MakeRawRow((absolute ? "/" : "") + std::string(entry.path), entry.data));
    }
    if (entry.sidecar) found.push_back(MakeRawRow(GetSidecarPath(entry.path), entry.sidecar));
    const std::scoped_lock lock(rows_mutex);
    std::ranges::move(found, std::back_inserter(rows));
  });
  std::ranges::sort(rows, {}, &RawRow::path);
  const Table table{"records",
                    {{"sha256", "SHA-256"}, {"size", "SIZE"}, {"path", "PATH"}},
                    rows.size(),
                    [&](size_t i, std::span<Cell> cells) {
                      SetCells(cells, {rows[i].sha256, rows[i].size, rows[i].path});
                    }};
  PrintTables(options.format, {&table, 1});
  return 0;
}

}  // namespace statefsck
