#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/byte_reader.h"

namespace statefsck::zookeeper {

enum Permission : int32_t {
  kRead = 1,
  kWrite = 2,
  kCreate = 4,
  kDelete = 8,
  kAdmin = 16,
  kAll = 31
};

struct AclEntry {
  int32_t permissions = 0;
  std::string scheme;
  std::string id;
};

// An ACL is passed as a jute-encoded vector of entries, which is cheap to compare and copy.
std::string_view ReadAcl(ByteReader& in);
std::vector<AclEntry> DecodeAcl(std::string_view acl);
std::string EncodeAcl(const std::vector<AclEntry>& acl_entries);

// world:anyone, with every permission.
std::string_view GetOpenAcl();
// An ACL with no entries.
inline constexpr std::string_view kEmptyAcl{"\0\0\0\0", 4};

// Returns the ACL id that matches the digest `credentials`, given as "user:password".
std::string ComputeDigestId(std::string_view credentials);

// To a session without ADMIN, a server returns each digest id as "user:x". No credentials match
// that id, so a masked ACL must never be written.
std::string MaskDigestId(std::string_view id);
std::string MaskAcl(std::string_view acl);
bool IsMasked(const AclEntry& acl_entry);
bool IsMasked(std::string_view acl);

// Restores the id of `credentials` in `acl`, which was read by a session with those credentials, if
// only one entry can have allowed that read.
std::string UnmaskOwnIdentity(std::string_view acl, std::string_view credentials);

// Under high availability only the last active ResourceManager may create or delete the children of
// the root, with a password that it never saved. Returns `acl` with those two permissions added for
// each identity that has ADMIN, and so could add them itself.
std::string LiftFence(std::string_view acl);

// Parses Hadoop's "scheme:id:permissions" items. Returns nullopt if one is malformed.
std::optional<std::vector<AclEntry>> ParseAclEntries(const std::vector<std::string>& items);

}  // namespace statefsck::zookeeper
