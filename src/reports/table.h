#pragma once

#include <functional>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace statefsck {

struct Time {
  int64_t ms;  // 0 for none.
};

// JSON output omits the key of an empty cell.
using Cell = std::variant<std::monostate, std::string_view, int64_t, bool, Time>;

struct Column {
  std::string_view key;    // The name in JSON and CSV output.
  std::string_view title;  // The header in text output, which omits untitled and empty columns.
  size_t longest = 0;      // Text output truncates cells to this many bytes; 0 for no limit.
};

struct Table {
  std::string_view key;
  std::vector<Column> columns;
  size_t rows = 0;
  // Fills `cells`, which are initially empty. Called concurrently; the text must outlive the call.
  std::function<void(size_t row, std::span<Cell> cells)> fill;
};

// Fills the first cells, and returns the rest.
inline std::span<Cell> SetCells(std::span<Cell> cells, std::initializer_list<Cell> values) {
  std::ranges::copy(values, cells.begin());
  return cells.subspan(values.size());
}

// `format` is "text", "json" or "csv".
void PrintTables(std::string_view format, std::span<const Table> tables);

// Prints what `render` appends to `out` for each row, in order. Calls `render` concurrently.
void PrintRows(
    const Table& table,
    const std::function<void(size_t row, std::span<const Cell>, std::string& out)>& render);
void PrintJsonTables(std::span<const Table> tables);

}  // namespace statefsck
