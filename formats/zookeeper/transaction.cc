#include "formats/zookeeper/transaction.h"

#include "formats/text.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/jute.h"

namespace statefsck::zookeeper {
namespace {

constexpr int32_t kDigestVersion = 2;

std::string_view ReadPath(ByteReader& in) {
  std::string_view path = ReadBuffer(in).value_or("");
  if (!Consume(path, "/")) in.Fail();
  return path;
}

void ReadOperation(Type type, ByteReader& in, std::vector<Operation>& operations) {
  Operation operation{.type = type, .path = ReadPath(in)};
  if (IsCreate(type)) {
    operation.data = ReadBuffer(in);
    operation.acl = ReadAcl(in);
    if (type == Type::kCreate || type == Type::kCreate2)
      operation.ephemeral = in.Read<int8_t>() != 0;
    // The oldest servers did not log the parent's cversion.
    if (type != Type::kCreate || in.GetRemaining() > 0) operation.version = in.Read<int32_t>();
    if (type == Type::kCreateTtl) operation.ttl = in.Read<int64_t>();
  } else if (type == Type::kSetData || type == Type::kReconfig) {
    operation.data = ReadBuffer(in);
    operation.version = in.Read<int32_t>();
  } else if (type == Type::kSetAcl) {
    operation.acl = ReadAcl(in);
    operation.version = in.Read<int32_t>();
  } else if (!IsDelete(type)) {
    in.Fail();
  }
  operations.push_back(operation);
}

// A failed multi is also logged, and the operations before the failure retain their bodies.
void ReadMulti(ByteReader& in, std::vector<Operation>& operations) {
  bool failed = false;
  for (auto remaining = in.Read<int32_t>(); remaining > 0 && in.IsOk(); --remaining) {
    const auto type = in.Read<Type>();
    ByteReader body(ReadBuffer(in).value_or(""));
    failed = failed || type == Type::kError;
    if (type != Type::kError && type != Type::kCheck) ReadOperation(type, body, operations);
    if (!body.IsOk()) in.Fail();
  }
  if (failed) operations.clear();
}

}  // namespace

std::optional<Transaction> ParseTransaction(std::string_view payload) {
  ByteReader in(payload);
  Transaction transaction;
  transaction.session = in.Read<int64_t>();
  in.Read<int32_t>();  // The client's xid.
  transaction.zxid = in.Read<int64_t>();
  transaction.time = in.Read<int64_t>();
  transaction.type = in.Read<Type>();
  if (transaction.type == Type::kCreateSession) {
    transaction.timeout = in.Read<int32_t>();
  } else if (transaction.type == Type::kError) {
    in.Read<int32_t>();
  } else if (transaction.type == Type::kCloseSession) {
    for (auto remaining = in.GetRemaining() > 0 ? in.Read<int32_t>() : 0;
         remaining > 0 && in.IsOk(); --remaining) {
      ReadOperation(Type::kDelete, in, transaction.operations);
    }
  } else if (transaction.type == Type::kMulti) {
    ReadMulti(in, transaction.operations);
  } else {
    ReadOperation(transaction.type, in, transaction.operations);
  }
  // With zookeeper.closeSessionTxn.enabled=false, only the digest follows a closeSession header.
  if (!in.IsOk() && transaction.type == Type::kCloseSession) {
    transaction.operations.clear();
    return transaction;
  }
  if (!in.IsOk()) return std::nullopt;
  if (in.GetRemaining() == sizeof(int32_t) + sizeof(uint64_t) &&
      in.Read<int32_t>() == kDigestVersion) {
    transaction.digest = in.Read<uint64_t>();
  }
  return transaction;
}

std::string EncodeTransaction(const Transaction& transaction) {
  const Operation& operation = transaction.operations.at(0);
  std::string payload;
  AppendBigEndian(payload, transaction.session);
  AppendBigEndian(payload, int32_t{0});
  AppendBigEndian(payload, transaction.zxid);
  AppendBigEndian(payload, transaction.time);
  AppendBigEndian(payload, operation.type);
  AppendBuffer(payload, "/" + std::string(operation.path));
  if (operation.type == Type::kDelete) return payload;
  if (operation.type != Type::kSetAcl) AppendBuffer(payload, operation.data);
  if (operation.type != Type::kSetData) payload += operation.acl;
  if (operation.type == Type::kCreate) payload.push_back(operation.ephemeral ? 1 : 0);
  AppendBigEndian(payload, operation.version);
  return payload;
}

}  // namespace statefsck::zookeeper
