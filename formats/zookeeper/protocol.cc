// A request is an xid, an opcode and a body. A reply is that xid, a zxid, a status and a body. Each
// part of a multi body has a header: its opcode, an end flag and a status.
#include "formats/zookeeper/protocol.h"

#include <fmt/format.h>

#include "formats/zookeeper/acl.h"

namespace statefsck::zookeeper {
namespace {

constexpr int32_t kSync = 9;
constexpr int32_t kPing = 11;
constexpr int32_t kMultiRead = 22;
constexpr int32_t kAuth = 100;

std::string PrependLength(std::string_view message) {
  std::string framed;
  AppendBuffer(framed, message);
  return framed;
}

// Ping and auth requests have a fixed, negative xid.
template <typename Code>
std::string EncodeRequest(Code type, std::string_view body = "", int32_t xid = 0) {
  std::string message;
  AppendBigEndian(message, xid);
  AppendBigEndian(message, static_cast<int32_t>(type));
  return PrependLength(message += body);
}

void AppendPath(std::string& out, std::string_view path) {
  AppendBigEndian(out, static_cast<int32_t>(path.size() + 1));
  (out += '/') += path;
}

int32_t GetOpCode(const Query& query) { return static_cast<int32_t>(query.op_code); }
int32_t GetOpCode(const Operation& operation) { return static_cast<int32_t>(operation.type); }

void AppendBody(std::string& out, const Query& query) {
  AppendPath(out, query.path);
  if (query.op_code != ReadOpCode::kAcl) out += '\0';  // No watch.
}

void AppendBody(std::string& out, const Operation& operation) {
  AppendPath(out, operation.path);
  const bool is_create = operation.type == Type::kCreate;
  if (is_create || operation.type == Type::kSetData) AppendBuffer(out, operation.data);
  if (is_create || operation.type == Type::kSetAcl)
    out += operation.acl.empty() ? GetOpenAcl() : operation.acl;
  AppendBigEndian(out, is_create ? int32_t{operation.ephemeral} : operation.version);
}

template <typename Part>
std::string EncodeMultiRequest(std::span<const Part> parts, int32_t multi_op_code) {
  std::string body;
  if (parts.size() == 1) {
    AppendBody(body, parts[0]);
    return EncodeRequest(GetOpCode(parts[0]), body);
  }
  const auto append_header = [&](int32_t type, bool is_end) {
    AppendBigEndian(body, type);
    body += static_cast<char>(is_end);
    AppendBigEndian(body, int32_t{-1});
  };
  for (const Part& part : parts) {
    append_header(GetOpCode(part), false);
    AppendBody(body, part);
  }
  append_header(-1, true);
  return EncodeRequest(multi_op_code, body);
}

Status ReadReplyHeader(ByteReader& in) {
  if (in.GetRemaining() == 0) return Status::kConnectionLost;
  in.Take(sizeof(int32_t) + sizeof(int64_t));
  const auto status = static_cast<Status>(in.Read<int32_t>());
  return in.IsOk() ? status : Status::kMalformed;
}

// Returns the opcode of the next part of a multi. The body of an error part is only `status`.
int32_t ReadPartHeader(ByteReader& in, Status& status) {
  const auto type = in.Read<int32_t>();
  if (in.Read<uint8_t>() != 0) in.Fail();
  in.Read<int32_t>();
  if (type == static_cast<int32_t>(Type::kError)) status = static_cast<Status>(in.Read<int32_t>());
  return type;
}

void ReadZnodeStat(ByteReader& in, ZnodeStat& znode_stat) {
  znode_stat.created = in.Read<int64_t>();
  in.Take(3 * sizeof(int64_t));
  znode_stat.version = in.Read<int32_t>();
  in.Read<int32_t>();
  znode_stat.acl_version = in.Read<int32_t>();
  znode_stat.ephemeral = in.Read<int64_t>() != 0;
  znode_stat.size = in.Read<int32_t>();
  znode_stat.child_count = in.Read<int32_t>();
  in.Read<int64_t>();
}

void DecodeResponseBody(ByteReader& in, ReadOpCode op_code, ReadResponse& response) {
  if (op_code == ReadOpCode::kChildren) {
    for (auto remaining = in.Read<int32_t>(); remaining > 0 && in.IsOk(); --remaining)
      response.children.push_back(ReadBuffer(in).value_or(""));
    return;
  }
  if (op_code == ReadOpCode::kAcl) {
    response.acl = ReadAcl(in);
  } else {
    response.data = ReadBuffer(in);
  }
  ReadZnodeStat(in, response.znode_stat);
}

}  // namespace

std::string Describe(Status status) {
  switch (status) {
    case Status::kConnectionLost:
      return "The connection was lost";
    case Status::kMalformed:
      return "The message could not be decoded";
    case Status::kNoNode:
      return "It, or its parent, does not exist";
    case Status::kDenied:
      return "An ACL denies this login";
    case Status::kBadVersion:
      return "Someone else has written to it";
    case Status::kExists:
      return "It exists already";
    case Status::kNotEmpty:
      return "It has children";
    case Status::kSessionExpired:
      return "The session has expired";
    case Status::kBadAcl:
      return "The server does not accept its ACL";
    case Status::kAuthFailed:
      return "The server does not accept the login";
    default:
      return fmt::format("ZooKeeper gave the error {}", static_cast<int32_t>(status));
  }
}

std::string EncodeHandshake(const SessionCredentials& credentials) {
  std::string message(sizeof(int32_t) + sizeof(int64_t), '\0');  // Protocol version and last zxid.
  AppendBigEndian(message, credentials.timeout_ms);
  AppendBigEndian(message, credentials.session);
  AppendBuffer(message, credentials.password);
  return PrependLength(message += '\0');  // Reject read-only servers, which may be stale.
}

SessionCredentials DecodeHandshake(std::string_view message) {
  ByteReader in(message);
  if (in.Read<int32_t>() != 0) in.Fail();
  SessionCredentials credentials;
  credentials.timeout_ms = in.Read<int32_t>();
  credentials.session = in.Read<int64_t>();
  credentials.password = ReadBuffer(in).value_or("");
  return in.IsOk() ? credentials : SessionCredentials();
}

int32_t GetXid(std::string_view message) { return ByteReader(message).Read<int32_t>(); }

int32_t AssignXid(std::string& request, int32_t xid) {
  const int32_t fixed_xid = GetXid(std::string_view(request).substr(sizeof(int32_t)));
  if (fixed_xid < 0) return fixed_xid;
  std::string bytes;
  AppendBigEndian(bytes, xid);
  request.replace(sizeof(int32_t), bytes.size(), bytes);
  return xid;
}

std::string EncodeSyncRequest() { return EncodeRequest(kSync, PrependLength("/")); }
std::string EncodePingRequest() { return EncodeRequest(kPing, "", -2); }
std::string EncodeCloseRequest() { return EncodeRequest(Type::kCloseSession); }

std::string EncodeAuthRequest(std::string_view user_and_password) {
  std::string body(sizeof(int32_t), '\0');
  AppendBuffer(body, "digest");
  AppendBuffer(body, user_and_password);
  return EncodeRequest(kAuth, body, -4);
}

std::string EncodeReadRequest(std::span<const Query> queries) {
  return EncodeMultiRequest(queries, kMultiRead);
}

std::string EncodeWriteRequest(std::span<const Operation> operations) {
  return EncodeMultiRequest(operations, static_cast<int32_t>(Type::kMulti));
}

Status DecodeStatus(std::string_view reply) {
  ByteReader in(reply);
  return ReadReplyHeader(in);
}

std::vector<ReadResponse> DecodeReadResponses(std::string_view reply,
                                              std::span<const Query> queries) {
  ByteReader in(reply);
  const Status reply_status = ReadReplyHeader(in);
  std::vector<ReadResponse> responses(queries.size(), {.status = reply_status});
  for (size_t i = 0; i < queries.size() && reply_status == Status::kOk; ++i) {
    ReadResponse& response = responses[i];
    if (queries.size() == 1 || ReadPartHeader(in, response.status) == GetOpCode(queries[i])) {
      DecodeResponseBody(in, queries[i].op_code, response);
    } else if (response.status == Status::kOk) {
      in.Fail();
    }
    if (!in.IsOk()) response = {.status = Status::kMalformed};
  }
  return responses;
}

std::pair<Status, size_t> DecodeWriteResponse(std::string_view reply, size_t count) {
  ByteReader in(reply);
  Status status = ReadReplyHeader(in);
  if (status != Status::kOk || count == 1) return {status, 0};
  // If one operation failed, every part is an error.
  for (size_t i = 0; i < count; ++i) {
    const bool is_error = ReadPartHeader(in, status) == static_cast<int32_t>(Type::kError);
    if (in.IsOk() && !is_error && i == 0) return {Status::kOk, 0};
    if (in.IsOk() && status != Status::kOk) return {status, i};
  }
  return {Status::kMalformed, 0};
}

}  // namespace statefsck::zookeeper
