// Rules for the AM key, delegation keys and tokens, reservations and the proxy CA.
#include <fmt/format.h>

#include <map>

#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/inventory_summary.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

// For these records, a znode with null data counts as absent.
bool IsPresent(const Record* record) {
  return record != nullptr && record->IsLoaded() && record->decode_error != DecodeError::kNull;
}

bool NeedsAmToken(const Inventory& store, const Attempt& attempt) {
  return IsUsable(attempt) && !attempt.IsEnded() && attempt.credentials == Credentials::kReadable &&
         !store.FindAppGroup(attempt.GetGroupId().app).apps.empty();
}

// The RM creates an AMRM token for every non-final attempt, even in a finished app, and throws if
// the master key is absent. If there is no such attempt, it generates a key.
void CheckAmKeys(const RuleContext& context) {
  const Inventory& store = context.store;
  const Record* keys = FindLoaded(store.am_keys);
  if (IsPresent(keys)) {
    if (IsUndecodable(*keys)) context.AddFinding(kAmKeyCorrupt, *keys, DescribeDecodeError(*keys));
    // Hadoop 3.5 silently replaces an empty key.
    if (IsUsable(*keys) && !keys->is_complete)
      context.AddFinding(kAmKeyCorrupt, *keys, "Holds a key without bytes.")
          .SetBlockingReleases(MakeReleasesUpTo(Release::k3_4));
    return;
  }
  const std::string canonical_path =
      store.layout->GetCanonicalPaths({.kind = Kind::kAmKeys}).back();
  if (store.IsUnreadable(canonical_path)) return;
  const auto open_attempt_count = std::ranges::count_if(
      store.attempts, [&](const Attempt* attempt) { return NeedsAmToken(store, *attempt); });
  if (open_attempt_count > 0) {
    context.AddFinding(kAmKeyMissing, canonical_path,
                       fmt::format("Does not exist, and the store has {}.",
                                   FormatCount(open_attempt_count, "open attempt")));
  } else if (CountApps(store).running > 0) {
    context.AddFinding(kAmKeyMissing, canonical_path, "Does not exist, and apps are running.")
        .SetSeverity(Severity::kLoss);
  }
}

struct KeyUse {
  int tokens = 0;
  int valid_tokens = 0;
};

// A token's password is computed from its key when the RM starts.
void CheckKeys(const RuleContext& context) {
  const Inventory& store = context.store;
  std::map<int32_t, KeyUse> uses;
  for (const Token* token : store.tokens) {
    if (!IsUsable(*token)) continue;
    KeyUse& use = uses[token->key_id];
    ++use.tokens;
    if (token->is_complete && token->expires > context.settings.now) ++use.valid_tokens;
  }
  std::set<int32_t> stored_key_ids;
  for (const Key* key : store.keys) {
    if (!key->IsLoaded()) continue;
    stored_key_ids.insert(IsUsable(*key) ? key->id : key->path_info.number);
    if (IsUndecodable(*key)) {
      context.AddFinding(kKeyCorrupt, *key, DescribeDecodeError(*key))
          .SetBlockingReleases(key->decode_error == DecodeError::kNull ? kNoRelease
                                                                       : kEveryRelease);
    } else if (IsUsable(*key) && !key->is_complete) {
      context.AddFinding(kKeyCorrupt, *key, "Parses, but holds no key.")
          .SetBlockingReleases(uses.contains(key->id) ? kEveryRelease : kNoRelease);
    } else if (IsUsable(*key) &&
               (!key->path_info.is_canonical || key->id != key->path_info.number)) {
      context.AddFinding(kRecordMisplaced, *key, fmt::format("Holds key {}.", key->id));
    }
  }
  if (store.IsUnreadable(kTokenRoot)) return;
  // If a valid token or a temporary file refers to a key, that key is reported instead.
  const auto is_needed = [](const auto& item) { return item.second.valid_tokens > 0; };
  if (store.keys.empty() && (!store.apps.empty() || IsPresent(FindLoaded(store.am_keys))) &&
      std::ranges::none_of(uses, is_needed)) {
    context.AddFinding(kAllKeysMissing, kTokenRoot,
                       "Holds no delegation key, though an RM has run before.");
  }
  for (const auto& [id, use] : uses) {
    if (stored_key_ids.contains(id) || use.valid_tokens == 0) continue;
    context.AddFinding(kKeyMissing,
                       store.layout->GetCanonicalPaths({.kind = Kind::kKey, .number = id}).back(),
                       fmt::format("Does not exist, and signed {}.",
                                   FormatCount(use.valid_tokens, "valid token")));
  }
}

void CheckToken(const RuleContext& context, const Token& token) {
  if (IsUndecodable(token)) {
    // Tokens are parsed from a stream, and older parsers accept EOF at any field boundary.
    const bool ends_at_field_boundary = token.decode_error == DecodeError::kTruncated &&
                                        token.error_offset == token.size &&
                                        !token.has_legacy_format;
    Releases blocking_releases =
        ends_at_field_boundary ? MakeReleasesSince(Release::k3_4) : kEveryRelease;
    if (token.decode_error == DecodeError::kNull) blocking_releases = kNoRelease;
    context.AddFinding(kTokenCorrupt, token, DescribeDecodeError(token))
        .SetBlockingReleases(blocking_releases);
  }
  if (!IsUsable(token)) return;
  if (token.has_legacy_format && context.candidates.Has(Release::k2_7)) {
    context.AddFinding(kTokenCorrupt, token, "Is in the format of Hadoop 2.5, or is zeroed.")
        .SetBlockingReleases(MakeReleasesUpTo(Release::k2_7));
  }
  if (token.malformed_name) {
    context.AddFinding(kTokenCorrupt, token, "Its renewer is not a valid principal.");
  } else if (token.blank) {
    context.AddFinding(kTokenCorrupt, token, token.size == 0 ? "Is empty." : "Has no owner.")
        .SetBlockingReleases(MakeReleasesSince(Release::k3_4));
  } else if (!token.is_complete) {
    context.AddFinding(
        kTokenIncomplete, token,
        fmt::format("A token of {} lacks some of its fields.", TruncateUtf8(token.owner, 200)));
  } else if (!token.path_info.is_canonical || token.sequence != token.path_info.number) {
    context.AddFinding(kRecordMisplaced, token, fmt::format("Holds token {}.", token.sequence));
  }
}

// The RM continues from the marker that it lists last or the highest token, whichever is higher.
void CheckSequence(const RuleContext& context) {
  const Inventory& store = context.store;
  const Counter* sequence = FindLoaded(store.sequences);
  if (IsPresent(sequence) && IsUndecodable(*sequence)) {
    context.AddFinding(kSequenceCorrupt, *sequence, DescribeDecodeError(*sequence));
  }
  std::map<int64_t, const Record*> markers;
  for (const Record* marker : store.markers) {
    if (marker->decode_error != DecodeError::kMissing) markers[marker->path_info.number] = marker;
  }
  const int64_t max_token_sequence = GetMaxTokenSequence(store);
  std::set<int64_t> next_numbers;
  for (const auto& [number, marker] : markers) {
    next_numbers.insert(std::max(number, max_token_sequence) + 1);
  }
  for (const int64_t next : next_numbers) {
    if (const auto collision = markers.find(next); collision != markers.end()) {
      context.AddFinding(kSequenceMayCollide, *collision->second,
                         "The next token may get this number.");
    }
  }
}

void CheckReservation(const RuleContext& context, const Reservation& reservation) {
  if (IsUndecodable(reservation)) {
    context.AddFinding(kReservationCorrupt, reservation, DescribeDecodeError(reservation));
  } else if (IsUsable(reservation) && !reservation.is_complete) {
    context
        .AddFinding(kReservationCorrupt, reservation,
                    reservation.size == 0 ? "Is empty." : "Parses, but is truncated.")
        .SetSeverity(Severity::kLoss);
  } else if (IsUsable(reservation) && !reservation.path_info.is_canonical) {
    context.AddFinding(kRecordMisplaced, reservation, "Is not in the directory of a plan.");
  }
}

// The RM reads the certificate and key only if both exist, and regenerates them unless they match.
void CheckProxyCa(const RuleContext& context) {
  std::vector<const ProxyCaRecord*> parts;
  std::ranges::copy_if(context.store.proxy_ca_records, std::back_inserter(parts), IsPresent);
  if (parts.empty() || context.store.IsUnreadable(kCaRoot)) return;
  if (parts.size() == 1) {
    context.AddFinding(kProxyCaIncomplete,
                       parts[0]->path_info.kind == Kind::kCaKey ? kCaCertificatePath : kCaKeyPath,
                       "Does not exist, though the other part does.");
    return;
  }
  for (const ProxyCaRecord* part : parts) {
    if (IsUndecodable(*part))
      context.AddFinding(kProxyCaCorrupt, *part, DescribeDecodeError(*part));
  }
  const ProxyCaRecord& certificate = *parts[0];
  const ProxyCaRecord& key = *parts[1];
  if (!IsUsable(certificate) || !IsUsable(key)) return;
  if (certificate.modulus_size != key.modulus_size) {
    context.AddFinding(kProxyCaCorrupt, certificate, "Is for a key of another size.");
  } else if (!certificate.is_complete) {
    context.AddFinding(kProxyCaCorrupt, certificate, "Parses, but fails its own signature.")
        .SetSeverity(Severity::kLoss);
  } else if (certificate.public_key_hash != key.public_key_hash) {
    context.AddFinding(kProxyCaIncomplete, key, "Is not the key of the certificate.");
  }
}

}  // namespace

void CheckSecrets(const RuleContext& context) {
  CheckAmKeys(context);
  CheckKeys(context);
  for (const Token* token : context.store.tokens) CheckToken(context, *token);
  CheckSequence(context);
  for (const Reservation* reservation : context.store.reservations) {
    if (context.IsReadByRelease(reservation->path_info)) CheckReservation(context, *reservation);
  }
  if (context.candidates.newest >= Release::k3_3) CheckProxyCa(context);
}

}  // namespace statefsck::yarn
