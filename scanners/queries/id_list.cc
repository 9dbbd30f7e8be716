#include "scanners/queries/id_list.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "formats/text.h"
#include "scanners/core/error.h"

namespace statefsck {
namespace {

using Cells = std::vector<std::string>;

// Removes and returns the first row of `text`. A quoted cell may contain separators and newlines.
// Returns no cells if a quote is unterminated.
Cells ConsumeRow(std::string_view& text) {
  Cells cells(1);
  bool quoted = false;
  while (!text.empty()) {
    const char c = text.front();
    std::string& cell = cells.back();
    text.remove_prefix(1);
    if (c == '"' && (quoted || TrimWhitespace(cell).empty())) {
      quoted = !quoted || Consume(text, "\"");
    } else if (!quoted && c == '#' && (cell.empty() || cell.back() == ' ')) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));
    } else if (!quoted && c == '\n') {
      break;
    } else if (!quoted && std::string_view(",;\t|").find(c) != std::string_view::npos) {
      cells.emplace_back();
    } else {
      cell += c == '\xc2' && Consume(text, "\xa0") ? ' ' : c;
    }
  }
  if (quoted) return {};
  for (std::string& cell : cells) cell = TrimWhitespace(cell);
  return cells;
}

// Returns whether `text` starts with the non-numeric prefix of `id`, followed by a digit.
bool ResemblesId(std::string_view text, std::string_view id) {
  return Consume(text, id.substr(0, id.find_first_of("0123456789"))) && !text.empty() &&
         std::isdigit(static_cast<uint8_t>(text.front())) != 0;
}

// In a space-aligned table, as printed by `list`, the id is first or follows the kind.
Cells SplitAtSpaces(std::string_view line, const std::function<bool(std::string_view)>& is_id) {
  Cells words;
  for (; !line.empty(); line = TrimWhitespace(line)) words.emplace_back(ConsumeUntil(line, ' '));
  if (!words.empty() && (words[0] == "app" || words[0] == "driver")) words.erase(words.begin());
  if (words.empty() || !is_id(words[0])) return {};
  if (std::ranges::all_of(words, is_id)) return words;
  if (ResemblesId(words[1], words[0])) return {};
  return {words[0]};
}

bool IsIdColumnTitle(std::string title) {
  std::erase_if(title, [](uint8_t c) { return std::isalpha(c) == 0; });
  for (char& c : title) c = static_cast<char>(std::tolower(c));
  return title == "id" || title == "appid" || title == "applicationid";
}

// Every id contains a timestamp of 13 or 14 digits; a header or summary line does not.
bool ContainsTimestamp(std::string_view line) {
  const auto is_digit = [](char c, char /*any*/) { return c >= '0' && c <= '9'; };
  return std::search_n(line.begin(), line.end(), 12, '0', is_digit) != line.end();
}

}  // namespace

std::set<std::string, std::less<>> ParseIdList(std::string_view text, const std::string& file,
                                               const std::function<bool(std::string_view)>& is_id) {
  std::set<std::string, std::less<>> ids;
  std::optional<size_t> column;
  bool has_header = false;
  for (ptrdiff_t line_number = 1; !text.empty();) {
    std::string_view line = text;
    const Cells cells = ConsumeRow(text);
    line.remove_suffix(text.size());
    const auto make_error =
        [&, first = std::exchange(line_number, line_number + std::ranges::count(line, '\n'))](
            const char* reason) {
          return Error("{}, line {}: {}: {}", file, first, reason,
                       TruncateUtf8(TrimWhitespace(line), 80));
        };
    if (cells.empty()) throw make_error("a quote is never closed");
    if (line.contains('\0')) throw make_error("found a NUL byte; save the file as UTF-8");
    Cells row_ids;
    if (column && *column < cells.size()) {
      if (is_id(cells[*column])) row_ids = {cells[*column]};
    } else {
      std::ranges::copy_if(cells, std::back_inserter(row_ids), is_id);
      const auto nonempty_count =
          std::ranges::count_if(cells, [](const std::string& cell) { return !cell.empty(); });
      if (row_ids.size() > 1 && (has_header || std::ssize(row_ids) < nonempty_count))
        throw make_error("several columns hold an id; give the right one the heading `id`");
      const bool is_space_aligned =
          !is_id(cells[0]) && (row_ids.empty() || cells[0].contains("  "));
      if (is_space_aligned) row_ids = SplitAtSpaces(cells[0], is_id);
      for (const std::string& cell : cells | std::views::drop(is_space_aligned ? 1 : 0)) {
        if (!row_ids.empty() && ResemblesId(cell, row_ids[0]) &&
            !std::ranges::contains(row_ids, cell))
          throw make_error("expected only ids, with one kind of separator");
      }
    }
    if (row_ids.empty() && std::ranges::any_of(cells, ContainsTimestamp))
      throw make_error("expected an app's id");
    if (row_ids.empty() && ids.empty() && cells.size() > 1) {
      has_header = true;
      if (const auto title = std::ranges::find_if(cells, IsIdColumnTitle); title != cells.end())
        column = title - cells.begin();
    }
    ids.insert(row_ids.begin(), row_ids.end());
  }
  return ids;
}

}  // namespace statefsck
