#include "formats/time.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <sstream>

namespace statefsck {

int64_t GetCurrentTimeMs() {
  return std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
}

// `list` formats two times for each row, so this writes the digits without a format string.
std::string_view FormatTime(int64_t ms, TimeText& text) {
  constexpr int64_t kYear10000Ms = 253'402'300'800'000;
  char* out = text.data();
  if (ms < 0 || ms >= kYear10000Ms) return {out, fmt::format_to(out, "{}", ms)};
  const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::days(ms / kDayMs)));
  const auto year = static_cast<int>(date.year());
  const auto seconds = static_cast<unsigned>(ms % kDayMs / 1000);
  const auto append_two_digits = [&](unsigned number, char separator) {
    *out++ = static_cast<char>('0' + number / 10);
    *out++ = static_cast<char>('0' + number % 10);
    if (separator != 0) *out++ = separator;
  };
  append_two_digits(year / 100, 0);
  append_two_digits(year % 100, '-');
  append_two_digits(static_cast<unsigned>(date.month()), '-');
  append_two_digits(static_cast<unsigned>(date.day()), 'T');
  append_two_digits(seconds / 3600, ':');
  append_two_digits(seconds / 60 % 60, ':');
  append_two_digits(seconds % 60, 'Z');
  return {text.data(), out};
}

std::string FormatTime(int64_t ms) {
  TimeText text;
  return std::string(FormatTime(ms, text));
}

std::optional<int64_t> ParseTime(std::string text) {
  std::ranges::replace(text, ' ', 'T');
  if (text.ends_with('Z')) text.pop_back();
  for (const char* format : {"%FT%T%Ez", "%FT%T", "%FT%R%Ez", "%FT%R", "%F"}) {
    std::istringstream in(text);
    // An int64_t count of nanoseconds would overflow in the year 2262.
    std::chrono::sys_time<std::chrono::duration<__int128_t, std::nano>> time;
    if (in >> std::chrono::parse(format, time) && in.peek() == EOF)
      return std::chrono::floor<std::chrono::milliseconds>(time).time_since_epoch().count();
  }
  return std::nullopt;
}

}  // namespace statefsck
