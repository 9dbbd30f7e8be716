#include "src/reports/terminal.h"

#include <fmt/format.h>
#include <unistd.h>

#include "formats/text.h"

namespace statefsck {

std::string ColorizeText(std::string_view text, Color color) {
  static const bool enabled = [] {
    const char* no_color = getenv("NO_COLOR");
    return isatty(STDOUT_FILENO) == 1 && (no_color == nullptr || no_color[0] == '\0');
  }();
  return enabled ? fmt::format("\033[1;{}m{}\033[0m", static_cast<int>(color), text)
                 : std::string(text);
}

void PrintLine(size_t indent, std::string_view text) {
  fmt::print("{:{}}{}\n", "", indent, EscapeControlCharacters(text));
}

void PrintParagraph(size_t indent, std::string_view text) {
  constexpr size_t kWidth = 100;
  while (!text.empty()) {
    const size_t available_width = kWidth - indent;
    const size_t end = text.size() <= available_width
                           ? text.size()
                           : std::min(text.rfind(' ', available_width), text.size());
    PrintLine(indent, text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

}  // namespace statefsck
