#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "formats/zookeeper/transaction.h"

namespace statefsck::zookeeper {

struct Stat {
  int64_t czxid = 0, mzxid = 0, ctime = 0, mtime = 0;
  int32_t version = 0;
  int32_t cversion = 0;  // As stored: the number of children ever created.
  int32_t aversion = 0;
  int64_t owner = 0;  // A session id, or the marker of a container or TTL znode.
  int64_t pzxid = 0;
};

struct Znode {
  std::optional<std::string_view> data;
  std::string_view acl;  // Empty if the export has no ACLs.
  Stat stat;
  uint32_t data_crc = 0;  // The CRC-32 of the path and data, for the digest.
};

// A server's nodes and sessions. Paths have no leading slash, and the root is "". Data and ACLs
// are borrowed: they must outlive the tree, or be given to Keep().
class Tree {
 public:
  using Nodes = std::map<std::string, Znode, std::less<>>;

  // Adds or replaces a znode. Returns false if its parent is missing.
  bool Add(std::string_view path, Znode node);
  // Like Add(), but creates missing ancestors.
  void AddWithParents(std::string_view path, const Znode& node);
  // Adds the root, /zookeeper and /zookeeper/quota if they are missing.
  void AddBuiltInZnodes();

  // Replays `transaction` like the server. Snapshots are fuzzy, so it skips inapplicable changes.
  void Apply(const Transaction& transaction);

  // Computes version 2 of the server's tree digest.
  uint64_t ComputeDigest() const;

  std::string_view Keep(std::string bytes) { return arena_.emplace_back(std::move(bytes)); }

  const Nodes& GetNodes() const { return nodes_; }
  const Znode* Find(std::string_view path) const;

  std::map<int64_t, int32_t> sessions;  // Maps each session id to its timeout.

 private:
  void Create(const Transaction& transaction, const Operation& operation);
  void Delete(std::string_view path, int64_t zxid);
  void CloseSession(const Transaction& transaction);

  // The most recently added znode. Reset by a deletion, and in a copy of the tree.
  struct InsertionHint {
    InsertionHint() = default;
    InsertionHint(const InsertionHint& /*other*/) {}
    InsertionHint& operator=(const InsertionHint& other) {
      if (this != &other) place.reset();
      return *this;
    }
    std::optional<Nodes::iterator> place;
  };

  Nodes nodes_;
  InsertionHint insertion_hint_;
  std::set<std::pair<int64_t, std::string>> ephemeral_nodes_;
  std::deque<std::string> arena_;
};

// Returns the id of the session that owns the znode, or 0.
int64_t GetOwnerSession(const Stat& stat);

}  // namespace statefsck::zookeeper
