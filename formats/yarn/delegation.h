#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/yarn/protobuf_salvage.h"
#include "formats/yarn/records.pb.h"

// Delegation keys and tokens. As with ParseRecord(), a failed parse sets the salvaged fields.
namespace statefsck::yarn {

std::optional<ParseError> ParseDelegationKey(std::string_view bytes, pb::DelegationKey& key);
std::string Serialized(const pb::DelegationKey& key);

// Returns whether `bytes` is in the legacy Writable format, which starts with a zero byte.
inline bool IsLegacyToken(std::string_view bytes) { return bytes.starts_with('\0'); }

// Parses the protobuf or the Writable format.
std::optional<ParseError> ParseToken(std::string_view bytes, pb::Token& token);

// Returns whether Hadoop throws when it splits `name` into user, host and realm.
bool IsMalformedPrincipal(std::string_view name);

}  // namespace statefsck::yarn
