#pragma once

#include <bitset>
#include <optional>
#include <string>

#include "formats/java/stream.h"

namespace statefsck::spark {

// Releases with identical serialVersionUIDs share one value, named after the oldest.
enum class Release : uint8_t { k2_4, k3_1, k3_4, k4_0, k4_1, k4_3 };
inline constexpr size_t kReleaseCount = 6;
using Releases = std::bitset<kReleaseCount>;

inline Releases MakeReleaseSet(Release release) {
  return Releases().set(static_cast<size_t>(release));
}

// Parses a version such as "3.5.5". Returns nullopt for a release whose classes are unknown.
std::optional<Release> ParseRelease(std::string_view version);

// Returns a range such as "3.4 to 3.5".
std::string ToString(Releases releases);

// Returns whether `name` and `known` differ in exactly one character.
bool IsCorruptedName(std::string_view name, std::string_view known);

// A stream does not record the Spark version, so it is inferred from the serialVersionUIDs.
struct CompatibleReleases {
  Releases releases;            // Releases that accept every class; empty for an unknown release.
  std::string damaged;          // A class whose name or UID differs from a known one by a few bits.
  std::string corrupted_field;  // As "package.Class.field".
};
CompatibleReleases FindWriterReleases(const java::Stream& stream);

}  // namespace statefsck::spark
