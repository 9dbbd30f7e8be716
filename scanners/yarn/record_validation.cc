#include "scanners/yarn/record_validation.h"

#include <algorithm>

#include "formats/yarn/delegation.h"
#include "formats/yarn/protobuf_salvage.h"

namespace statefsck::yarn {
namespace {

// The RM converts the amounts of known resource types, and throws on an unknown unit.
bool HasUnknownUnit(const pb::Resource& size) {
  constexpr std::array<std::string_view, 15> kUnits = {"Mi", "",  "p", "n",  "u",  "m",  "k", "M",
                                                       "G",  "T", "P", "Ki", "Gi", "Ti", "Pi"};
  return std::ranges::any_of(size.amounts(), [&](const pb::Resource::Amount& amount) {
    return std::ranges::find(kUnits, amount.unit()) == kUnits.end() &&
           (amount.name() == "memory-mb" || amount.name() == "vcores");
  });
}

Defects FindAmSizeDefects(const pb::Submission& submission) {
  if (submission.unmanaged()) return 0;
  const pb::Resource* size = submission.has_am_size() ? &submission.am_size() : nullptr;
  Defects defects = 0;
  if (!submission.am_requests().empty()) {
    const pb::Request* wildcard_request = &submission.am_requests(0);
    int count = 0;
    for (const pb::Request& request : submission.am_requests()) {
      if (!request.has_place()) defects |= 1 << kBadAmRequests;
      if (request.place() != "*") continue;
      wildcard_request = &request;
      ++count;
    }
    if (count != 1) defects |= 1 << kBadAmRequests;
    size = wildcard_request->has_size() ? &wildcard_request->size() : nullptr;
  }
  if (size == nullptr) return defects | 1 << kNoAmSize;
  return HasUnknownUnit(*size) ? defects | 1 << kUnknownUnit : defects;
}

}  // namespace

Defects FindDefects(const pb::App& app) {
  const pb::Submission& submission = app.submission();
  Defects defects = FindAmSizeDefects(submission);
  if (app.user().empty()) defects |= 1 << kNoUser;
  if (IsMalformedPrincipal(app.user())) defects |= 1 << kMalformedUser;
  if (app.has_real_user() && (app.real_user().empty() || IsMalformedPrincipal(app.real_user()))) {
    defects |= 1 << kBadRealUser;
  }
  if (!submission.has_queue()) {
    defects |= 1 << kNoQueue;
  } else if (submission.queue().empty() && !HasEnded(app)) {
    defects |= 1 << kEmptyQueue;
  }
  if (!submission.has_launch()) defects |= 1 << kNoLaunch;
  return defects;
}

// An open record has a finish time of 0, which one corrupt byte turns into a small number. When 3.x
// stores an app's final state, it strips the launch context to its ACLs and sets `unmanaged`
// explicitly; both are still visible in a truncated record.
bool HasLostOutcome(const pb::App& app) {
  constexpr int64_t kYear2001Ms = 978'307'200'000;
  if (HasEnded(app) || (app.has_finished() && app.finished() == 0)) return false;
  if (app.finished() >= kYear2001Ms) return true;
  const pb::Submission& submission = app.submission();
  const pb::Launch& launch = submission.launch();
  return submission.has_launch() && submission.has_unmanaged() && !submission.unmanaged() &&
         launch.command().empty() && launch.environment().empty() && launch.files().empty();
}

void DropOverrunText(pb::App& app) {
  if (!app.has_submission() || app.submission().has_launch()) return;
  pb::Submission& submission = *app.mutable_submission();
  if (ContainsProtobufFraming(submission.name())) submission.clear_name();
  if (ContainsProtobufFraming(submission.queue())) submission.clear_queue();
}

bool IsNewerThan27(const pb::App& app) { return app.has_launched() || app.has_caller(); }
bool IsNewerThan27(const pb::Attempt& attempt) { return attempt.has_preempted_core_seconds(); }

bool IsComplete(const pb::Version& version) {
  return version.has_major_number() && version.has_minor_number();
}

bool IsComplete(const pb::AmKeys& keys) {
  return !keys.current().key().empty() && (!keys.has_next() || !keys.next().key().empty());
}

bool IsComplete(const pb::Token::Identifier& identifier) {
  return !identifier.owner().empty() && identifier.has_issued() &&
         identifier.has_valid_at_most_until() && identifier.has_sequence() &&
         identifier.has_key_id() && !IsMalformedPrincipal(identifier.owner()) &&
         !IsMalformedPrincipal(identifier.renewer());
}

bool IsComplete(const pb::Reservation& reservation) {
  return reservation.has_definition() && reservation.has_user() && reservation.has_accepted();
}

std::string_view GetSubmitter(const pb::Attempt& attempt) {
  constexpr int kUserField = 3;
  return FindLengthDelimitedField(attempt.am_container().token().identifier(), kUserField);
}

std::optional<int64_t> ParseEpoch(std::string_view bytes) {
  pb::Epoch epoch;
  if (ParseRecord(bytes, epoch) || !epoch.has_next()) return std::nullopt;
  return epoch.next();
}

}  // namespace statefsck::yarn
