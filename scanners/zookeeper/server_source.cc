// Per-request overhead dominates on the server, so data and child lists are read in batches. ACL
// reads cannot be batched, so they are spread over several sessions, which the server handles
// together. ACLs are read first, because each response includes the znode's size. An ACL is read
// again only if the ZnodeStat returned with the data shows that it may have changed.
#include "scanners/zookeeper/server_source.h"

#include <future>

#include "formats/path.h"
#include "formats/zookeeper/acl.h"
#include "scanners/config/hadoop_properties.h"
#include "scanners/core/error.h"

namespace statefsck::zookeeper {
namespace {

constexpr size_t kNodesInFlight = 2000;
constexpr size_t kBulkQueryThreshold = 100;
constexpr size_t kReaderSessionCount = 3;
constexpr size_t kBatchBytes = kDefaultMaxBuffer / 4;
constexpr size_t kTypicalNameSize = 48;
constexpr const char* kOfflineAdvice =
    "This client has neither Kerberos nor TLS; if the ensemble needs one, check a copy of its data "
    "directory";

void SetFault(Node& node, Fault fault, std::string detail) {
  if (node.fault() != FAULT_NONE) return;
  node.set_type(NODE_ZNODE);
  node.clear_data();
  node.clear_metadata();  // Its ACL may be from an earlier read.
  node.set_fault(fault);
  node.set_fault_detail(std::move(detail));
}

ReadError ToReadError(Status status) {
  if (status != Status::kDenied) return {FAULT_UNREACHABLE, Describe(status)};
  return {FAULT_DENIED,
          fmt::format("Its ACL denies this login (see --zk-auth-file). {}", kOfflineAdvice)};
}

// A znode that was deleted after it was listed is reported as absent.
void RecordFailure(Status status, Node& node) {
  if (status == Status::kNoNode) {
    node.Clear();
  } else if (status != Status::kOk) {
    ReadError error = ToReadError(status);
    SetFault(node, error.fault, std::move(error.detail));
  }
}

std::vector<Child> ToChildren(const ReadResponse& response) {
  std::vector<Child> children;
  children.reserve(response.children.size());
  for (const std::string_view name : response.children) {
    if (!name.empty()) children.push_back({std::string(name), NODE_ZNODE});
  }
  return children;
}

std::vector<std::string> ResolveMembers(const std::string& hosts) {
  std::vector<std::string> members;
  for (const std::string& host : SplitList(hosts))
    std::ranges::move(ResolveAddresses(host), std::back_inserter(members));
  if (members.empty())
    throw Error("cannot find ZooKeeper at {}: expected HOST:PORT that resolves", hosts);
  return members;
}

}  // namespace

ServerSource::ServerSource(const std::string& hosts, std::string credentials)
    : credentials_(std::move(credentials)),
      session_(std::make_unique<Session>(ResolveMembers(hosts), credentials_, true)) {
  if (!session_->WasOpened()) throw Error("no ZooKeeper answers at {}. {}", hosts, kOfflineAdvice);
}

// A server with a connection limit may accept fewer than kReaderSessionCount sessions.
void ServerSource::OpenReaderSessions() const {
  supports_multi_read_ = SupportsMultiRead(session_->GetAddress());
  while (reader_sessions_.size() < kReaderSessionCount) {
    auto reader_session =
        std::make_unique<Session>(std::vector{session_->GetAddress()}, credentials_, false);
    if (!reader_session->WasOpened()) return;
    reader_sessions_.push_back(std::move(reader_session));
  }
}

bool ServerSource::IsConnected() const {
  return session_->Ping() && std::ranges::all_of(reader_sessions_, &Session::Ping);
}

void ServerSource::SendRequest(std::span<const Query> queries, std::span<const size_t> sizes,
                               const ResponseCallback& on_response) const {
  const bool is_bulk = queries.size() > kBulkQueryThreshold;
  if (is_bulk) std::call_once(reader_sessions_once_, [this] { OpenReaderSessions(); });
  const bool use_batches = is_bulk && supports_multi_read_ && !sizes.empty();
  std::vector<std::span<const Query>> batches;
  for (size_t first = 0, end = 0; first < queries.size(); first = end) {
    size_t bytes = use_batches ? sizes[first] : 0;
    for (++end; use_batches && end < queries.size() && bytes + sizes[end] <= kBatchBytes; ++end)
      bytes += sizes[end];
    batches.push_back(queries.subspan(first, end - first));
  }
  const size_t session_count = is_bulk ? reader_sessions_.size() + 1 : 1;
  const auto send_batches = [&](Session* session, size_t session_index) {
    // Behind a load balancer, each session may be connected to a different member.
    const size_t sync_count = is_bulk ? 1 : 0;
    std::vector<std::string> requests(sync_count, EncodeSyncRequest());
    for (size_t i = session_index; i < batches.size(); i += session_count)
      requests.push_back(EncodeReadRequest(batches[i]));
    session->ExchangeMessages(requests, [&](size_t i, std::string_view reply) {
      if (i < sync_count) return;
      const std::span<const Query> batch =
          batches[session_index + (i - sync_count) * session_count];
      size_t index = batch.data() - queries.data();
      for (const ReadResponse& response : DecodeReadResponses(reply, batch))
        on_response(index++, response);
    });
  };
  std::vector<std::future<void>> futures;
  for (size_t session_index = 1; session_index < session_count; ++session_index)
    futures.push_back(std::async(std::launch::async, send_batches,
                                 reader_sessions_[session_index - 1].get(), session_index));
  send_batches(session_.get(), 0);
  for (std::future<void>& pending_future : futures) pending_future.get();
}

void ServerSource::ReadAcls(std::span<const std::string> paths, std::span<ZnodeReadResult> results,
                            bool bypass_cache) const {
  const auto apply_cache_entry = [&](size_t i, const AclCacheEntry& cached) {
    results[i].znode_stat = cached.znode_stat;
    results[i].node.set_type(NODE_ZNODE);
    results[i].node.mutable_metadata()->set_znode_acl(*cached.acl);
    if (static_cast<size_t>(cached.znode_stat.size) > kMaxRecordSize)
      SetFault(results[i].node, FAULT_TOO_LARGE, "Too large");
  };
  std::vector<Query> queries;
  std::vector<size_t> path_indices;
  for (size_t i = 0; i < paths.size(); ++i) {
    const std::scoped_lock lock(mutex_);
    if (const auto cached = acl_cache_.find(paths[i]);
        cached != acl_cache_.end() && !bypass_cache) {
      apply_cache_entry(i, cached->second);
    } else {
      queries.push_back({ReadOpCode::kAcl, paths[i]});
      path_indices.push_back(i);
    }
  }
  SendRequest(queries, {}, [&](size_t n, const ReadResponse& response) {
    const size_t i = path_indices[n];
    if (response.status != Status::kOk) return RecordFailure(response.status, results[i].node);
    const std::scoped_lock lock(mutex_);
    const auto [acl, is_new] = acls_.try_emplace(std::string(response.acl));
    if (is_new) acl->second = UnmaskOwnIdentity(response.acl, credentials_);
    apply_cache_entry(i, acl_cache_[paths[i]] = {response.znode_stat, &acl->second});
  });
}

std::vector<ServerSource::ZnodeReadResult> ServerSource::FetchZnodes(
    std::span<const std::string> paths, bool with_children, bool bypass_cache) const {
  std::vector<ZnodeReadResult> results(paths.size());
  ReadAcls(paths, results, bypass_cache);
  std::vector<Query> queries;
  std::vector<size_t> sizes;
  std::vector<size_t> path_indices;
  for (size_t i = 0; i < paths.size(); ++i) {
    if (!Exists(results[i].node) || results[i].node.fault() != FAULT_NONE) continue;
    const auto add_query = [&](ReadOpCode op_code, size_t size) {
      queries.push_back({op_code, paths[i]});
      sizes.push_back(size + paths[i].size() + kReplyOverhead);
      path_indices.push_back(i);
    };
    add_query(ReadOpCode::kData, results[i].znode_stat.size);
    if (with_children && results[i].znode_stat.child_count > 0)
      add_query(ReadOpCode::kChildren, results[i].znode_stat.child_count * kTypicalNameSize);
  }
  std::vector<Status> statuses(queries.size());
  SendRequest(queries, sizes, [&](size_t i, const ReadResponse& response) {
    statuses[i] = response.status;
    ZnodeReadResult& result = results[path_indices[i]];
    if (queries[i].op_code == ReadOpCode::kChildren) {
      result.children = ToChildren(response);
    } else if (response.status == Status::kOk) {
      const auto get_cache_key = [](const ZnodeStat& stat) {
        return std::tuple(stat.created, stat.acl_version, stat.child_count > 0);
      };
      result.is_stale = get_cache_key(response.znode_stat) != get_cache_key(result.znode_stat);
      if (response.data) result.node.set_data(std::string(*response.data));
      result.node.mutable_metadata()->set_znode_version(response.znode_stat.version);
      if (response.znode_stat.ephemeral) result.node.mutable_metadata()->set_ephemeral(true);
    }
  });
  for (size_t i = 0; i < queries.size(); ++i)
    RecordFailure(statuses[i], results[path_indices[i]].node);

  std::vector<std::string> stale;
  for (size_t i = 0; i < paths.size() && !bypass_cache; ++i) {
    if (results[i].is_stale) stale.push_back(paths[i]);
  }
  if (stale.empty()) return results;
  std::vector<ZnodeReadResult> refetched = FetchZnodes(stale, with_children, true);
  auto next = refetched.begin();
  for (ZnodeReadResult& result : results) {
    if (result.is_stale) result = std::move(*next++);
  }
  return results;
}

std::vector<Node> ServerSource::ReadNodes(std::span<const std::string> paths) const {
  std::vector<Node> nodes;
  for (ZnodeReadResult& result : FetchZnodes(paths, false)) nodes.push_back(std::move(result.node));
  return nodes;
}

void ServerSource::Walk(std::string_view root, const Visitor& visit) const {
  std::vector<std::string> pending = {std::string(root)};
  while (!pending.empty()) {
    const auto first = pending.end() - std::min<ptrdiff_t>(std::ssize(pending), kNodesInFlight);
    const std::vector<std::string> paths(std::make_move_iterator(first),
                                         std::make_move_iterator(pending.end()));
    pending.erase(first, pending.end());
    std::vector<ZnodeReadResult> results = FetchZnodes(paths, true);
    for (size_t i = 0; i < paths.size(); ++i) {
      Node& node = results[i].node;
      std::vector<Child>& children = results[i].children;
      if (std::ranges::count(paths[i], '/') >= kMaxPathDepth) {
        SetFault(node, FAULT_TOO_LARGE, "Too deep");
        children.clear();
      }
      if (Exists(node)) VisitWithMetadata(0, paths[i], node, visit);
      for (const Child& child : children) pending.push_back(JoinPath(paths[i], child.name));
    }
  }
}

Node ServerSource::ReadNode(std::string_view path) const {
  return std::move(ReadNodes(std::array{std::string(path)}).front());
}

ChildList ServerSource::ListChildren(std::string_view path) const {
  return std::move(ListEach(std::array{std::string(path)}).front());
}

std::vector<ChildList> ServerSource::ListEach(std::span<const std::string> paths) const {
  std::vector<ChildList> lists(paths.size());
  std::vector<Query> queries;
  for (const std::string& path : paths) queries.push_back({ReadOpCode::kChildren, path});
  SendRequest(queries, {}, [&](size_t i, const ReadResponse& response) {
    const bool is_complete = response.status == Status::kOk || response.status == Status::kNoNode;
    lists[i] = is_complete ? ChildList(ToChildren(response))
                           : std::unexpected(ToReadError(response.status));
  });
  return lists;
}

}  // namespace statefsck::zookeeper
