#include "formats/zookeeper/acl.h"

#include <openssl/sha.h>

#include <algorithm>

#include "formats/digest.h"
#include "formats/zookeeper/jute.h"

namespace statefsck::zookeeper {

std::string_view ReadAcl(ByteReader& in) {
  ByteReader start = in;
  for (auto remaining = in.Read<int32_t>(); remaining > 0 && in.IsOk(); --remaining) {
    in.Read<int32_t>();
    ReadBuffer(in);
    ReadBuffer(in);
  }
  return start.Take(in.GetOffset() - start.GetOffset());
}

std::vector<AclEntry> DecodeAcl(std::string_view acl) {
  ByteReader in(acl);
  std::vector<AclEntry> acl_entries;
  for (auto remaining = in.Read<int32_t>(); remaining > 0 && in.IsOk(); --remaining) {
    AclEntry& acl_entry = acl_entries.emplace_back();
    acl_entry.permissions = in.Read<int32_t>();
    acl_entry.scheme = ReadBuffer(in).value_or("");
    acl_entry.id = ReadBuffer(in).value_or("");
  }
  return acl_entries;
}

std::string EncodeAcl(const std::vector<AclEntry>& acl_entries) {
  std::string acl;
  AppendBigEndian(acl, static_cast<int32_t>(acl_entries.size()));
  for (const AclEntry& acl_entry : acl_entries) {
    AppendBigEndian(acl, acl_entry.permissions);
    AppendBuffer(acl, acl_entry.scheme);
    AppendBuffer(acl, acl_entry.id);
  }
  return acl;
}

std::string_view GetOpenAcl() {
  static const std::string acl = EncodeAcl({{kAll, "world", "anyone"}});
  return acl;
}

std::string ComputeDigestId(std::string_view credentials) {
  std::string digest(SHA_DIGEST_LENGTH, '\0');
  SHA1(reinterpret_cast<const unsigned char*>(credentials.data()), credentials.size(),
       reinterpret_cast<unsigned char*>(digest.data()));
  return std::string(credentials.substr(0, credentials.find(':'))) + ":" + EncodeBase64(digest);
}

std::string MaskDigestId(std::string_view id) {
  return std::string(id.substr(0, id.find(':'))) + ":x";
}

std::string MaskAcl(std::string_view acl) {
  std::vector<AclEntry> acl_entries = DecodeAcl(acl);
  for (AclEntry& acl_entry : acl_entries) {
    if (acl_entry.scheme == "digest") acl_entry.id = MaskDigestId(acl_entry.id);
  }
  return EncodeAcl(acl_entries);
}

bool IsMasked(const AclEntry& acl_entry) {
  return acl_entry.scheme == "digest" && acl_entry.id.ends_with(":x");
}

bool IsMasked(std::string_view acl) {
  return acl.contains(":x") && std::ranges::any_of(DecodeAcl(acl), [](const AclEntry& acl_entry) {
           return IsMasked(acl_entry);
         });
}

std::string UnmaskOwnIdentity(std::string_view acl, std::string_view credentials) {
  if (credentials.empty() || !IsMasked(acl)) return std::string(acl);
  std::vector<AclEntry> acl_entries = DecodeAcl(acl);
  const std::string masked_id = MaskDigestId(credentials);
  const auto may_allow_read = [&](const AclEntry& acl_entry) {
    return (acl_entry.permissions & kRead) != 0 &&
           (acl_entry.scheme != "digest" || acl_entry.id == masked_id);
  };
  if (std::ranges::count_if(acl_entries, may_allow_read) != 1) return std::string(acl);
  // If its own entry had ADMIN, the session would have received the unmasked id.
  AclEntry& acl_entry = *std::ranges::find_if(acl_entries, may_allow_read);
  if (IsMasked(acl_entry) && (acl_entry.permissions & kAdmin) == 0)
    acl_entry.id = ComputeDigestId(credentials);
  return EncodeAcl(acl_entries);
}

std::string LiftFence(std::string_view acl) {
  std::vector<AclEntry> acl_entries = DecodeAcl(acl);
  for (AclEntry& acl_entry : acl_entries) {
    if ((acl_entry.permissions & kAdmin) != 0) acl_entry.permissions |= kCreate | kDelete;
  }
  return acl.empty() ? "" : EncodeAcl(acl_entries);
}

std::optional<std::vector<AclEntry>> ParseAclEntries(const std::vector<std::string>& items) {
  constexpr std::string_view kPermissionLetters = "rwcda";  // In bit order.
  std::vector<AclEntry> acl_entries;
  for (const std::string& item : items) {
    const size_t first_colon = item.find(':');
    const size_t last_colon = item.rfind(':');
    if (first_colon == last_colon) return std::nullopt;
    AclEntry& acl_entry = acl_entries.emplace_back(
        0, item.substr(0, first_colon), item.substr(first_colon + 1, last_colon - first_colon - 1));
    for (const char letter : item.substr(last_colon + 1)) {
      if (!kPermissionLetters.contains(letter)) return std::nullopt;
      acl_entry.permissions |= 1 << kPermissionLetters.find(letter);
    }
  }
  return acl_entries;
}

}  // namespace statefsck::zookeeper
