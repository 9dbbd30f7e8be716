#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "formats/text.h"
#include "formats/yarn/records.pb.h"

namespace statefsck::yarn {

// Packed, because a scan stores several per record.
#pragma pack(push, 4)
struct AppId {
  int64_t cluster_time = 0;  // When the ResourceManager that issued it became active.
  int32_t number = 0;
  auto operator<=>(const AppId&) const = default;
};
#pragma pack(pop)

struct AttemptId {
  AppId app;
  int32_t number = 0;
  auto operator<=>(const AttemptId&) const = default;
};

// Matches Java's parseInt and parseLong, which also accept a plus sign.
template <typename Integer>
std::optional<Integer> ParseJavaInteger(std::string_view text) {
  if (Consume(text, "+") && text.starts_with('-')) return std::nullopt;
  return ParseInteger<Integer>(text);
}

// These accept the same text as Hadoop, including padding that Hadoop never writes. `is_exact` is
// set to whether `text` equals ToString() of the result.
std::optional<AppId> ParseAppId(std::string_view text, bool* is_exact = nullptr);
std::optional<AttemptId> ParseAttemptId(std::string_view text, bool* is_exact = nullptr);
bool IsReservationId(std::string_view text);

std::string ToString(AppId id);
std::string ToString(AttemptId id);

inline AppId ToId(const pb::AppId& id) { return {id.cluster_time(), id.number()}; }
inline AttemptId ToId(const pb::AttemptId& id) { return {ToId(id.app()), id.number()}; }
void AssignId(AppId id, pb::AppId& field);
void AssignId(AttemptId id, pb::AttemptId& field);

// A container id stores the epoch above a 40-bit counter. The shift is signed.
inline constexpr int64_t kEpochLimit = int64_t{1} << 23;
inline int64_t GetContainerEpoch(int64_t number) { return number >> 40; }

}  // namespace statefsck::yarn
