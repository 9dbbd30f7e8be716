#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace statefsck {

// In ascending order of effect on the verdict.
enum class Severity : uint8_t { kNotice, kLoss, kUnknown, kBlocker };

inline constexpr Severity kSeverities[] = {Severity::kNotice, Severity::kLoss, Severity::kUnknown,
                                           Severity::kBlocker};

// One kind of finding.
struct FindingType {
  std::string_view id;  // Stable: scripts match on it.
  Severity severity;    // The maximum. It is lowered for a tolerant release or backend.
  std::string_view effect;
  std::string_view remedy;
  bool is_location_specific = false;  // Depends on the store's location; a copy may not have it.
  bool is_content_known = false;  // With Severity::kUnknown: every record was read nevertheless.
};

struct FindingCategory {
  std::string_view title;
  std::span<const FindingType* const> types;
};

}  // namespace statefsck
