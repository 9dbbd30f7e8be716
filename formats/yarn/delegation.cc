#include "formats/yarn/delegation.h"

#include <algorithm>

#include "formats/yarn/writable.h"

namespace statefsck::yarn {
namespace {

constexpr int32_t kMaxWritableSize = 1 << 20;

ParseError GetParseError(const ByteReader& in, bool cut) {
  return {.offset = static_cast<uint32_t>(in.GetOffset()), .cut = cut};
}

std::string ReadText(ByteReader& in) {
  const int32_t size = ReadVInt(in);
  if (size < 0 || size >= kMaxWritableSize) in.Fail();
  return std::string(in.Take(size));
}

}  // namespace

std::optional<ParseError> ParseDelegationKey(std::string_view bytes, pb::DelegationKey& key) {
  key.Clear();
  ByteReader in(bytes);
  if (const int32_t id = ReadVInt(in); in.IsOk()) key.set_id(id);
  if (const int64_t expires = ReadVLong(in); in.IsOk()) key.set_expires(expires);
  const int32_t size = ReadVInt(in);
  if (size < -1 || size > kMaxWritableSize) return GetParseError(in, false);
  if (size >= 0) {
    if (const std::string_view secret = in.Take(size); in.IsOk()) key.set_key(std::string(secret));
  }
  if (!in.IsOk()) return GetParseError(in, true);
  return std::nullopt;
}

std::string Serialized(const pb::DelegationKey& key) {
  std::string bytes;
  AppendVLong(bytes, key.id());
  AppendVLong(bytes, key.expires());
  AppendVLong(bytes, key.has_key() ? static_cast<int64_t>(key.key().size()) : -1);
  return bytes + key.key();
}

std::optional<ParseError> ParseToken(std::string_view bytes, pb::Token& token) {
  if (!IsLegacyToken(bytes)) return ParseRecord(bytes, token);
  token.Clear();
  ByteReader in(bytes);
  in.Take(1);
  pb::Token::Identifier identifier;
  identifier.set_owner(ReadText(in));
  // The password is computed over the protobuf form, in which Hadoop omits an empty name.
  if (std::string renewer = ReadText(in); !renewer.empty())
    identifier.set_renewer(std::move(renewer));
  if (std::string real_user = ReadText(in); !real_user.empty())
    identifier.set_real_user(std::move(real_user));
  identifier.set_issued(ReadVLong(in));
  identifier.set_valid_at_most_until(ReadVLong(in));
  identifier.set_sequence(ReadVInt(in));
  identifier.set_key_id(ReadVInt(in));
  if (in.IsOk()) *token.mutable_identifier() = std::move(identifier);
  const auto expires = in.Read<int64_t>();
  if (!in.IsOk()) return GetParseError(in, true);
  token.set_expires(expires);
  return std::nullopt;
}

bool IsMalformedPrincipal(std::string_view name) {
  const size_t at_sign = name.find('@');
  if (at_sign == std::string_view::npos) return false;
  const std::string_view local = name.substr(0, at_sign);
  const std::string_view realm = name.substr(at_sign + 1);
  return local.empty() || local.starts_with('/') || local.ends_with('/') ||
         std::ranges::count(local, '/') > 1 || realm.empty() ||
         realm.find_first_of("/@") != std::string_view::npos;
}

}  // namespace statefsck::yarn
