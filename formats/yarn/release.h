#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace statefsck::yarn {

// The Hadoop release lines that differ in recovery behaviour, oldest first.
enum class Release : uint8_t { k2_7, k2_10, k3_2, k3_3, k3_4, k3_5 };

// An inclusive range of releases. The default contains all releases.
struct Releases {
  Release oldest = Release::k2_7;
  Release newest = Release::k3_5;

  constexpr bool empty() const { return oldest > newest; }
  constexpr bool Has(Release release) const { return oldest <= release && release <= newest; }
  constexpr Releases operator&(Releases other) const {
    return {std::max(oldest, other.oldest), std::min(newest, other.newest)};
  }
};

inline constexpr Releases kEveryRelease;
inline constexpr Releases kNoRelease{Release::k3_5, Release::k2_7};
constexpr Releases MakeReleasesSince(Release release) { return {.oldest = release}; }
constexpr Releases MakeReleasesUpTo(Release release) { return {.newest = release}; }

// Maps a version such as "3.4", "3.4.1" or "3.1.1.7.1.9" to the line with the same recovery.
std::optional<Release> ParseRelease(std::string_view version);

std::string_view ToString(Release release);
// "2.7", or "3.3 to 3.5".
std::string ToString(Releases releases);

}  // namespace statefsck::yarn
