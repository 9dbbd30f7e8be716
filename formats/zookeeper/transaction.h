#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace statefsck::zookeeper {

enum class Type : int32_t {
  kCloseSession = -11,
  kCreateSession = -10,
  kError = -1,
  kCreate = 1,
  kDelete = 2,
  kSetData = 5,
  kSetAcl = 7,
  kCheck = 13,
  kMulti = 14,
  kCreate2 = 15,
  kReconfig = 16,
  kCreateContainer = 19,
  kDeleteContainer = 20,
  kCreateTtl = 21,
};

constexpr bool IsCreate(Type type) {
  return type == Type::kCreate || type == Type::kCreate2 || type == Type::kCreateContainer ||
         type == Type::kCreateTtl;
}

constexpr bool IsDelete(Type type) {
  return type == Type::kDelete || type == Type::kDeleteContainer;
}

// A zxid is a leader's epoch and a counter.
constexpr int64_t GetZxidEpoch(int64_t zxid) { return zxid >> 32; }
constexpr int64_t GetZxidCounter(int64_t zxid) { return zxid & 0xffffffff; }

// One change to one node.
struct Operation {
  Type type;
  std::string_view path;  // Without the leading slash.
  std::optional<std::string_view> data;
  std::string_view acl;
  int32_t version = -1;  // The new version of the data or ACL; for a create, the parent's cversion.
  bool ephemeral = false;
  int64_t ttl = 0;
};

struct Transaction {
  int64_t session = 0;
  int64_t zxid = 0;
  int64_t time = 0;
  Type type = Type::kError;
  std::vector<Operation> operations;  // Empty for a failed multi.
  int32_t timeout = 0;                // The session timeout, for kCreateSession.
  std::optional<uint64_t> digest;     // The tree digest after the transaction.
};

// Returns nullopt if a server could not load `payload`.
std::optional<Transaction> ParseTransaction(std::string_view payload);

// `transaction` must contain one create, delete, setData or setACL operation.
std::string EncodeTransaction(const Transaction& transaction);

}  // namespace statefsck::zookeeper
