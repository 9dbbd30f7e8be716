#pragma once

#include <charconv>
#include <cstdint>
#include <expected>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace statefsck {

// Whether every byte is a visible ASCII character or a space.
bool IsPlainAscii(std::string_view text);

// Returns `text` with each invalid UTF-8 byte replaced by U+FFFD.
std::string ReplaceInvalidUtf8(std::string_view text);

// Escapes control characters, bidirectional overrides and invalid UTF-8, so that the result is one
// line and contains no terminal control sequence.
std::string EscapeControlCharacters(std::string_view text);

// Returns the width of printable `text` in terminal columns.
size_t ComputeDisplayWidth(std::string_view text);

// Quotes `text` as one argument for a POSIX shell.
std::string QuoteShellArgument(std::string_view text);

// Returns at most `max_size` bytes of `text`, ending in "..." if it was truncated.
std::string TruncateUtf8(std::string_view text, size_t max_size);

// "1 app", "1,204 apps".
std::string FormatCount(uint64_t count, std::string_view noun);
std::string FormatInteger(uint64_t count);
// "212 bytes", "1.5 MiB".
std::string FormatByteSize(uint64_t bytes);

// Parses all of `text` as an integer. Returns nullopt on failure.
template <typename Integer>
std::optional<Integer> ParseInteger(std::string_view text, int base = 10) {
  Integer value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// A suffix and its multiplier.
using Unit = std::pair<std::string_view, int64_t>;
// Parses a non-negative integer followed by one of `units`. Returns nullopt on failure.
std::optional<int64_t> ParseQuantity(std::string_view text, std::span<const Unit> units);

// Removes the prefix or suffix from `text` if present, and returns whether it was.
inline bool Consume(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}
inline bool ConsumeSuffix(std::string_view& text, std::string_view suffix) {
  if (!text.ends_with(suffix)) return false;
  text.remove_suffix(suffix.size());
  return true;
}

inline std::string_view TrimWhitespace(std::string_view text) {
  constexpr std::string_view kSpace = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(kSpace), text.size()));
  return text.substr(0, text.find_last_not_of(kSpace) + 1);
}

// Converts a text file to UTF-8 without a byte-order mark. UTF-16 is detected by its mark. If the
// text has no LF, each CR becomes LF. The error is the offset of the first invalid UTF-16.
std::expected<std::string, size_t> DecodeText(std::string_view bytes);

// Removes `text` up to and including the first `separator`, and returns the part before it.
inline std::string_view ConsumeUntil(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(head.size() + 1, text.size()));
  return head;
}

}  // namespace statefsck
