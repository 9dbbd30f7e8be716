#include "formats/text.h"

#include <fmt/format.h>
#include <iconv.h>
#include <utf8proc.h>

#include <algorithm>
#include <bit>
#include <cctype>
#include <cmath>

namespace statefsck {
namespace {

// Removes and returns the first character of `text`. An invalid UTF-8 byte is one character, with
// `code` -1.
std::string_view ConsumeCharacter(std::string_view& text, int32_t& code) {
  const auto length = utf8proc_iterate(reinterpret_cast<const uint8_t*>(text.data()),
                                       static_cast<utf8proc_ssize_t>(text.size()), &code);
  const std::string_view character = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
  text.remove_prefix(character.size());
  return character;
}

// U+FFFE and U+FFFF are included because XML forbids them.
bool IsControlCharacter(int32_t code) {
  return utf8proc_category(code) == UTF8PROC_CATEGORY_CC || (code >= 0x2028 && code <= 0x202e) ||
         (code >= 0x2066 && code <= 0x2069) || code == 0xfffe || code == 0xffff;
}

}  // namespace

// The loop is branch-free so that the compiler can vectorize it.
bool IsPlainAscii(std::string_view text) {
  bool has_non_printable = false;
  for (const char c : text) has_non_printable |= static_cast<uint8_t>(c - ' ') > '~' - ' ';
  return !has_non_printable;
}

std::string ReplaceInvalidUtf8(std::string_view text) {
  std::string valid;
  while (!text.empty()) {
    int32_t code = 0;
    const std::string_view character = ConsumeCharacter(text, code);
    valid += code < 0 ? "\xef\xbf\xbd" : character;
  }
  return valid;
}

std::string EscapeControlCharacters(std::string_view text) {
  if (IsPlainAscii(text)) return std::string(text);
  std::string printable;
  while (!text.empty()) {
    int32_t code = 0;
    const std::string_view character = ConsumeCharacter(text, code);
    if (code == '\n' || code == '\t') {
      printable += code == '\n' ? "\\n" : "\\t";
    } else if (code < 0 || IsControlCharacter(code)) {
      for (const char byte : character) {
        printable += fmt::format("\\x{:02x}", static_cast<uint8_t>(byte));
      }
    } else {
      printable += character;
    }
  }
  return printable;
}

size_t ComputeDisplayWidth(std::string_view text) {
  if (IsPlainAscii(text)) return text.size();
  size_t width = 0;
  while (!text.empty()) {
    int32_t code = 0;
    ConsumeCharacter(text, code);
    width += code < 0 ? 1 : utf8proc_charwidth(code);
  }
  return width;
}

std::string QuoteShellArgument(std::string_view text) {
  const auto is_safe = [](unsigned char c) {
    return std::isalnum(c) != 0 || std::string_view("@%+=:,./-_").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_safe)) return std::string(text);
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::string TruncateUtf8(std::string_view text, size_t max_size) {
  if (text.size() <= max_size) return std::string(text);
  size_t end = max_size - 3;
  while (end > 0 && (static_cast<uint8_t>(text[end]) & 0xc0) == 0x80) --end;
  return std::string(text.substr(0, end)) + "...";
}

std::expected<std::string, size_t> DecodeText(std::string_view bytes) {
  std::string text;
  if (bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff")) {
    text.resize(bytes.size() * 3 / 2);
    char* in = const_cast<char*>(bytes.data());
    char* out = text.data();
    size_t in_remaining = bytes.size();
    size_t out_remaining = text.size();
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    iconv(converter, &in, &in_remaining, &out, &out_remaining);
    iconv_close(converter);
    if (in_remaining != 0) return std::unexpected(bytes.size() - in_remaining);
    text.resize(text.size() - out_remaining);
  } else {
    Consume(bytes, "\xef\xbb\xbf");
    text = bytes;
  }
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  return text;
}

std::optional<int64_t> ParseQuantity(std::string_view text, std::span<const Unit> units) {
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const auto number = ParseInteger<int32_t>(text.substr(0, digits));
  const auto unit = std::ranges::find(units, TrimWhitespace(text.substr(digits)), &Unit::first);
  return number && unit != units.end() ? std::optional(*number * unit->second) : std::nullopt;
}

std::string FormatInteger(uint64_t count) { return fmt::format("{}", fmt::group_digits(count)); }

std::string FormatCount(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", FormatInteger(count), noun, count == 1 ? "" : "s");
}

std::string FormatByteSize(uint64_t bytes) {
  if (bytes < 1024) return FormatCount(bytes, "byte");
  const int unit = static_cast<int>(std::bit_width(bytes) - 1) / 10;
  return fmt::format("{:.1f} {}iB", std::ldexp(static_cast<double>(bytes), -10 * unit),
                     " KMGTPE"[unit]);
}

}  // namespace statefsck
