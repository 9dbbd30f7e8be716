#pragma once

#include <map>
#include <unordered_map>

#include "scanners/core/source.h"
#include "scanners/zookeeper/session.h"

namespace statefsck::zookeeper {

// A live ZooKeeper ensemble. Reads return current data, and requests are pipelined.
class ServerSource : public Source {
 public:
  // `credentials` is "user:password", or empty. Throws if no server responds.
  ServerSource(const std::string& hosts, std::string credentials);

  Backend GetBackend() const override { return Backend::kZooKeeper; }
  void Walk(std::string_view root, const Visitor& visit) const override;
  void WalkWithMetadata(std::string_view root, const Visitor& visit) const override {
    Walk(root, visit);
  }
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;
  std::vector<ChildList> ListEach(std::span<const std::string> paths) const override;
  std::string FormatPath(std::string_view path) const override { return "/" + std::string(path); }

  std::vector<Node> ReadNodes(std::span<const std::string> paths) const;
  // Must not be called concurrently with a read.
  bool IsConnected() const;
  Session& GetSession() const { return *session_; }

 private:
  struct ZnodeReadResult {
    Node node;
    std::vector<Child> children;
    ZnodeStat znode_stat;  // The stat returned with the ACL.
    bool is_stale = false;
  };
  struct AclCacheEntry {
    ZnodeStat znode_stat;
    const std::string* acl = nullptr;
  };
  // Called concurrently from several threads, for different queries.
  using ResponseCallback = std::function<void(size_t index, const ReadResponse&)>;

  std::vector<ZnodeReadResult> FetchZnodes(std::span<const std::string> paths, bool with_children,
                                           bool bypass_cache = false) const;
  void ReadAcls(std::span<const std::string> paths, std::span<ZnodeReadResult> results,
                bool bypass_cache) const;
  // If `sizes` is not empty, batches `queries` by those expected response sizes.
  void SendRequest(std::span<const Query> queries, std::span<const size_t> sizes,
                   const ResponseCallback& on_response) const;
  void OpenReaderSessions() const;

  std::string credentials_;
  std::unique_ptr<Session> session_;
  mutable std::once_flag reader_sessions_once_;
  mutable std::vector<std::unique_ptr<Session>> reader_sessions_;
  mutable bool supports_multi_read_ = false;
  mutable std::mutex mutex_;  // Guards `acl_cache_` and `acls_`.
  mutable std::unordered_map<std::string, AclCacheEntry> acl_cache_;
  mutable std::map<std::string, std::string> acls_;  // Keyed by the ACL as the server sent it.
};

}  // namespace statefsck::zookeeper
