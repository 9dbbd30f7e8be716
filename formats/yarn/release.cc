#include "formats/yarn/release.h"

#include <fmt/format.h>

#include <array>

#include "formats/text.h"

namespace statefsck::yarn {

std::optional<Release> ParseRelease(std::string_view version) {
  const auto major = ParseInteger<unsigned>(ConsumeUntil(version, '.'));
  const auto minor = ParseInteger<unsigned>(ConsumeUntil(version, '.'));
  if (!major || !minor) return std::nullopt;
  if (*major == 2 && *minor == 7) return Release::k2_7;
  if (*major == 2 && *minor >= 8 && *minor <= 10) return Release::k2_10;
  if (*major != 3 || *minor > 5) return std::nullopt;
  constexpr std::array kByMinor = {Release::k3_2, Release::k3_2, Release::k3_2,
                                   Release::k3_3, Release::k3_4, Release::k3_5};
  return kByMinor.at(*minor);
}

std::string_view ToString(Release release) {
  constexpr std::array kNames = {"2.7", "2.10", "3.2", "3.3", "3.4", "3.5"};
  return kNames.at(static_cast<size_t>(release));
}

std::string ToString(Releases releases) {
  if (releases.oldest == releases.newest) return std::string(ToString(releases.oldest));
  return fmt::format("{} to {}", ToString(releases.oldest), ToString(releases.newest));
}

}  // namespace statefsck::yarn
