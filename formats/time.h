#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>

// Times are milliseconds since 1970, as the daemons store them.
namespace statefsck {

inline constexpr int64_t kDayMs = int64_t{24} * 60 * 60 * 1000;

int64_t GetCurrentTimeMs();

// Formats `ms` as ISO 8601 in UTC, to the second. An out-of-range value is printed as an integer.
std::string FormatTime(int64_t ms);
// Formats `ms` into `text` without allocating, for large tables.
using TimeText = std::array<char, 20>;
std::string_view FormatTime(int64_t ms, TimeText& text);

// Parses an ISO 8601 date, or date and time. The default time zone is UTC.
std::optional<int64_t> ParseTime(std::string text);

}  // namespace statefsck
