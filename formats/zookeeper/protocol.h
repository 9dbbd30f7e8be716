#pragma once

#include <span>

#include "formats/zookeeper/jute.h"
#include "formats/zookeeper/transaction.h"

// ZooKeeper's client protocol. Paths have no leading slash.
namespace statefsck::zookeeper {

enum class Status : int32_t {
  kOk = 0,
  kConnectionLost = -4,
  kMalformed = -5,
  kNoNode = -101,
  kDenied = -102,
  kBadVersion = -103,
  kExists = -110,
  kNotEmpty = -111,
  kSessionExpired = -112,
  kBadAcl = -114,
  kAuthFailed = -115,
};

std::string Describe(Status status);

// The values that a client needs to resume its session on a new connection.
struct SessionCredentials {
  int64_t session = 0;
  std::string password = std::string(16, '\0');
  int32_t timeout_ms = 0;  // A server returns 0 for an expired session.
};

// The first message in each direction. The encoded request includes its length prefix.
std::string EncodeHandshake(const SessionCredentials& credentials);
SessionCredentials DecodeHandshake(std::string_view message);

enum class ReadOpCode : int32_t { kData = 4, kAcl = 6, kChildren = 8 };

struct Query {
  ReadOpCode op_code;
  std::string_view path;
};

// Each function returns a complete length-prefixed request. Replies arrive in request order.
std::string EncodeSyncRequest();  // Makes the member catch up with the leader.
std::string EncodePingRequest();
std::string EncodeCloseRequest();
std::string EncodeAuthRequest(std::string_view user_and_password);
// More than one query requires ZooKeeper 3.6, and none of them may be kAcl.
std::string EncodeReadRequest(std::span<const Query> queries);
// Multiple `operations` are applied atomically and cannot include kSetAcl. Operation::version is
// the expected znode version.
std::string EncodeWriteRequest(std::span<const Operation> operations);

// Sets the xid of `request`, unless it is fixed. `xid` must be unique within the session. Returns
// the xid to expect in the reply.
int32_t AssignXid(std::string& request, int32_t xid);
int32_t GetXid(std::string_view message);

// The Stat fields returned with a znode's data and with its ACL.
struct ZnodeStat {
  int64_t created = 0;  // The czxid.
  int32_t version = 0;
  int32_t acl_version = 0;
  int32_t size = 0;
  int32_t child_count = 0;
  bool ephemeral = false;
};

// The response to one Query. The string views point into the reply.
struct ReadResponse {
  Status status = Status::kOk;
  std::optional<std::string_view> data;
  std::string_view acl;
  std::vector<std::string_view> children;
  ZnodeStat znode_stat;
};

// `reply` excludes the length prefix. An empty `reply` means that the connection was lost.
Status DecodeStatus(std::string_view reply);
// Returns one response for each query.
std::vector<ReadResponse> DecodeReadResponses(std::string_view reply,
                                              std::span<const Query> queries);
// Returns the first status that is not kOk, and the index of its operation.
std::pair<Status, size_t> DecodeWriteResponse(std::string_view reply, size_t count);

}  // namespace statefsck::zookeeper
