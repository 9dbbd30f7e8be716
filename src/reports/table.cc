#include "src/reports/table.h"

#include <fmt/format.h>

#include "formats/text.h"
#include "formats/time.h"
#include "scanners/core/parallel.h"

namespace statefsck {
namespace {

constexpr size_t kRowsPerChunk = 1024;

void ForEachRowInChunk(const Table& table, size_t chunk,
                       const std::function<void(size_t, std::span<const Cell>)>& visit) {
  std::vector<Cell> cells(table.columns.size());
  for (size_t row = chunk * kRowsPerChunk; row < std::min(table.rows, (chunk + 1) * kRowsPerChunk);
       ++row) {
    std::ranges::fill(cells, Cell());
    table.fill(row, cells);
    visit(row, cells);
  }
}

size_t CountChunks(const Table& table) { return (table.rows + kRowsPerChunk - 1) / kRowsPerChunk; }

// Formats a cell as printable text, without a copy unless it needs escaping or truncation.
class CellText {
 public:
  CellText(const Cell& cell, size_t longest, std::string_view true_text,
           std::string_view false_text) {
    if (const auto* text = std::get_if<std::string_view>(&cell)) {
      view_ = *text;
      if ((longest == 0 || text->size() <= longest) && IsPlainAscii(*text)) return;
      view_ = escaped_ =
          EscapeControlCharacters(longest > 0 ? TruncateUtf8(*text, longest) : *text);
    } else if (const auto* number = std::get_if<int64_t>(&cell)) {
      view_ = {digits_.data(), std::to_chars(digits_.begin(), digits_.end(), *number).ptr};
    } else if (const auto* time = std::get_if<Time>(&cell)) {
      if (time->ms > 0) view_ = FormatTime(time->ms, digits_);
    } else if (const auto* flag = std::get_if<bool>(&cell)) {
      view_ = *flag ? true_text : false_text;
    }
  }
  CellText(const CellText&) = delete;
  CellText& operator=(const CellText&) = delete;

  std::string_view GetView() const { return view_; }
  size_t GetWidth() const { return escaped_.empty() ? view_.size() : ComputeDisplayWidth(view_); }

 private:
  TimeText digits_;
  std::string escaped_;
  std::string_view view_;
};

struct ColumnLayout {
  size_t width = 0;
  bool is_number = false;
};

std::vector<ColumnLayout> MeasureColumns(const Table& table) {
  std::vector<std::vector<ColumnLayout>> worker_layouts(
      kMaxWorkerCount, std::vector<ColumnLayout>(table.columns.size()));
  ParallelFor(CountChunks(table), 1, [&](int worker, size_t chunk) {
    std::vector<ColumnLayout> layouts = worker_layouts[worker];
    ForEachRowInChunk(table, chunk, [&](size_t /*row*/, std::span<const Cell> cells) {
      for (size_t i = 0; i < cells.size(); ++i) {
        if (table.columns[i].title.empty()) continue;
        layouts[i].width = std::max(
            layouts[i].width, CellText(cells[i], table.columns[i].longest, "yes", "").GetWidth());
        layouts[i].is_number |= std::holds_alternative<int64_t>(cells[i]);
      }
    });
    worker_layouts[worker] = std::move(layouts);
  });
  std::vector<ColumnLayout> layouts(table.columns.size());
  for (size_t i = 0; i < layouts.size(); ++i) {
    for (const std::vector<ColumnLayout>& worker_layout : worker_layouts) {
      layouts[i] = {std::max(layouts[i].width, worker_layout[i].width),
                    layouts[i].is_number || worker_layout[i].is_number};
    }
    if (layouts[i].width > 0)
      layouts[i].width = std::max(layouts[i].width, table.columns[i].title.size());
  }
  return layouts;
}

void PrintText(const Table& table) {
  const std::vector<ColumnLayout> layouts = MeasureColumns(table);
  const auto render = [&](size_t /*row*/, std::span<const Cell> cells, std::string& out) {
    size_t pending_spaces = 0;  // Deferred padding, so that no line has trailing spaces.
    for (size_t i = 0; i < cells.size(); ++i) {
      if (layouts[i].width == 0) continue;
      const CellText text(cells[i], table.columns[i].longest, "yes", "");
      const size_t padding = layouts[i].width - std::min(text.GetWidth(), layouts[i].width);
      pending_spaces += layouts[i].is_number ? padding : 0;
      if (!text.GetView().empty())
        out.append(std::exchange(pending_spaces, 0), ' ').append(text.GetView());
      pending_spaces += (layouts[i].is_number ? 0 : padding) + 2;
    }
    out += '\n';
  };
  std::vector<Cell> titles;
  titles.reserve(table.columns.size());
  for (const Column& column : table.columns) titles.emplace_back(column.title);
  std::string header;
  render(0, titles, header);
  fmt::print("{}", header);
  PrintRows(table, render);
}

// A spreadsheet evaluates text that starts like a formula, unless an apostrophe precedes it.
void AppendCsv(const Cell& cell, std::string& out) {
  const CellText cell_text(cell, 0, "true", "false");
  const std::string_view text = cell_text.GetView();
  const size_t first = text.find_first_not_of(' ');
  const bool is_formula = std::holds_alternative<std::string_view>(cell) &&
                          first != std::string_view::npos &&
                          std::string_view("=+-@").find(text[first]) != std::string_view::npos;
  bool quoted = is_formula;
  for (const char c : text) quoted |= (c == ',') | (c == '"') | (c == ';');
  if (!quoted) {
    out += text;
    return;
  }
  out += is_formula ? "\"'" : "\"";
  for (const char c : text) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

void PrintCsv(const Table& table) {
  for (const Column& column : table.columns)
    fmt::print("{}{}", column.key, &column == &table.columns.back() ? '\n' : ',');
  PrintRows(table, [](size_t /*row*/, std::span<const Cell> cells, std::string& out) {
    for (const Cell& cell : cells) {
      AppendCsv(cell, out);
      out += &cell == &cells.back() ? '\n' : ',';
    }
  });
}

}  // namespace

void PrintRows(const Table& table,
               const std::function<void(size_t, std::span<const Cell>, std::string&)>& render) {
  std::vector<std::string> texts(size_t{2} * kMaxWorkerCount);
  for (size_t first = 0; first < CountChunks(table); first += texts.size()) {
    const size_t count = std::min(texts.size(), CountChunks(table) - first);
    ParallelFor(count, 1, [&](int /*worker*/, size_t i) {
      std::string text = std::move(texts[i]);
      text.clear();
      ForEachRowInChunk(table, first + i,
                        [&](size_t row, std::span<const Cell> cells) { render(row, cells, text); });
      texts[i] = std::move(text);
    });
    for (size_t i = 0; i < count; ++i) std::fwrite(texts[i].data(), 1, texts[i].size(), stdout);
  }
}

void PrintTables(std::string_view format, std::span<const Table> tables) {
  if (format == "json") return PrintJsonTables(tables);
  bool is_first = true;
  for (const Table& table : tables) {
    if (format != "csv" && table.rows == 0) continue;
    if (!std::exchange(is_first, false)) fmt::print("\n");
    format == "csv" ? PrintCsv(table) : PrintText(table);
  }
}

}  // namespace statefsck
