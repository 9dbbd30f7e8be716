#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/yarn/records.pb.h"
#include "formats/yarn/release.h"

// Properties of decoded records, shared by the rules and the planner.
namespace statefsck::yarn {

// The prefix of the diagnostics of every record that a repair has rebuilt.
inline constexpr std::string_view kRebuiltDiagnosticsPrefix = "Rebuilt by statefsck:";

// A missing or invalid field in a parsed app record, and the releases that fail to start on it.
struct Defect {
  std::string_view description;
  Releases blocked_if_active;
  Releases blocked_if_final;
};

enum DefectIndex : uint8_t {
  kNoUser,
  kMalformedUser,
  kBadRealUser,
  kNoQueue,
  kEmptyQueue,
  kNoLaunch,
  kNoAmSize,
  kBadAmRequests,
  kUnknownUnit,
  kDefectCount,
};

inline constexpr std::array<Defect, kDefectCount> kDefects = {{
    {"has no user", kEveryRelease, MakeReleasesSince(Release::k2_10)},
    {"has a user that is not a valid principal", kEveryRelease, MakeReleasesSince(Release::k2_10)},
    {"has a real user that is empty or not a valid principal", MakeReleasesSince(Release::k2_10),
     MakeReleasesSince(Release::k2_10)},
    {"has no queue", kEveryRelease, MakeReleasesUpTo(Release::k2_10)},
    {"has an empty queue name", MakeReleasesSince(Release::k3_2), kNoRelease},
    {"has no launch context", kEveryRelease, kEveryRelease},
    {"asks for no resources for its application master", kEveryRelease, kEveryRelease},
    {"does not have exactly one application master request for \"*\"",
     MakeReleasesSince(Release::k2_10), MakeReleasesSince(Release::k2_10)},
    {"gives its application master's size in an unknown unit", MakeReleasesSince(Release::k2_10),
     MakeReleasesSince(Release::k2_10)},
}};

// A bit for each DefectIndex.
using Defects = uint16_t;
Defects FindDefects(const pb::App& app);
constexpr bool Has(Defects defects, DefectIndex index) { return (defects >> index & 1) != 0; }

constexpr bool IsFinal(pb::App::State state) { return state >= pb::App::FINISHED; }
constexpr bool IsFinal(pb::Attempt::State state) {
  return state == pb::Attempt::FINISHED || state == pb::Attempt::FAILED ||
         state == pb::Attempt::KILLED;
}
template <typename Message>
bool HasEnded(const Message& record) {
  return record.has_state() && IsFinal(record.state());
}

template <typename Message>
bool IsRebuilt(const Message& record) {
  return record.diagnostics().starts_with(kRebuiltDiagnosticsPrefix);
}

// Whether the record shows that the app ended, though it has no final state.
bool HasLostOutcome(const pb::App& app);

// Clears a name or queue that a corrupt length extended over the launch context and its secrets.
void DropOverrunText(pb::App& app);

// Whether the record has a field that Hadoop 2.7 never writes.
bool IsNewerThan27(const pb::App& app);
bool IsNewerThan27(const pb::Attempt& attempt);

// Returns true if the message has the last field that the RM always writes, and all required ones.
bool IsComplete(const pb::Version& version);
bool IsComplete(const pb::AmKeys& keys);
bool IsComplete(const pb::Token::Identifier& identifier);
bool IsComplete(const pb::Reservation& reservation);

// Returns the user in the token of the attempt's AM container.
std::string_view GetSubmitter(const pb::Attempt& attempt);

// Returns nullopt unless `bytes` is a complete epoch record.
std::optional<int64_t> ParseEpoch(std::string_view bytes);

}  // namespace statefsck::yarn
