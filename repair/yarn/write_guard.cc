#include "repair/yarn/write_guard.h"

#include "repair/core/error.h"
#include "repair/targets/liveness.h"
#include "scanners/yarn/layout.h"
#include "scanners/yarn/record_validation.h"

namespace statefsck::yarn {
namespace {

constexpr std::string_view kDefaultElectionRoot = "yarn-leader-election";

// On HDFS, a file whose blocks are unreachable is still identified by its file id.
Node ReadEpochNode(const Source& store) {
  Node node = store.ReadNode(kEpochPath);
  if (!node.metadata().has_file_id())
    store.RequireReadable(kEpochPath, node.fault(), node.fault_detail());
  return node;
}

class ResourceManagerWriteGuard : public WriteGuard {
 public:
  explicit ResourceManagerWriteGuard(LivenessEndpoints endpoints)
      : endpoints_(std::move(endpoints)) {}

  void RequireDaemonStopped(const Store& store) const override {
    for (const std::string& url : endpoints_.web_addresses()) {
      const auto is_serving = ProbeWebServer(url, "/ws/v1/cluster/info");
      if (is_serving == true)
        throw WriteRefusedError("a ResourceManager is up at {}; stop it first, even a standby",
                                url);
      if (is_serving || endpoints_.store_is_copy()) continue;
      RefuseInconclusiveCheck(store.access, store.GetDaemonName(),
                              fmt::format("cannot connect to {}: {}", url, is_serving.error()));
    }
    if (!store.server) return;
    for (const std::string& election : FindElections(store))
      RequireNoElectionMember(store, election);
  }

  void RecordState(const Source& store) override { epoch_ = ReadEpochNode(store); }

  std::optional<std::string> DetectDaemonStart(const Source& store,
                                               const Changes* applied) const override {
    const Node* expected = &epoch_;
    if (applied == nullptr) {
      if (epoch_.fault() != FAULT_NONE) return std::nullopt;
    } else if (const auto change = std::ranges::find(*applied, kEpochPath, &Change::path);
               change != applied->end()) {
      expected = &change->after();
    }
    const Node current = ReadEpochNode(store);
    if (HasSameContent(current, *expected)) return std::nullopt;
    store.RequireReadable(kEpochPath, current.fault(), current.fault_detail());
    return "the epoch has moved";
  }

  // Even a failed start increments the epoch, and it must never decrease. So a change to an epoch
  // that the daemon has written since is dropped, unless it would raise it.
  bool AdjustChanges(const Source& store, Changes& changes) const override {
    const auto change = std::ranges::find(changes, kEpochPath, &Change::path);
    if (change == changes.end()) return false;
    const Node current = store.ReadNode(kEpochPath);  // FindConflictingPath() reports a fault.
    const std::optional<int64_t> epoch = ParseEpoch(current.data());
    if (!epoch || IsIntermediateState(current, *change)) return false;
    const std::optional<int64_t> planned = ParseEpoch(change->after().data());
    if (planned > epoch && planned < kEpochLimit) {
      *change->mutable_before() = current;
      return false;
    }
    changes.erase(change);
    return true;
  }

 private:
  // Without a configured path, returns every cluster's election, at the root or under a chroot.
  std::vector<std::string> FindElections(const Store& store) const {
    if (endpoints_.has_election_path()) return {endpoints_.election_path()};
    std::vector<std::string> paths;
    for (std::string_view ancestor = store.address.root(); !ancestor.empty();) {
      ancestor = GetParentPath(ancestor);
      paths.append_range(ListElectionNodes(store, JoinPath(ancestor, kDefaultElectionRoot)));
    }
    return paths;
  }

  LivenessEndpoints endpoints_;
  Node epoch_;
};

}  // namespace

std::unique_ptr<WriteGuard> CreateWriteGuard(const LivenessEndpoints& endpoints) {
  return std::make_unique<ResourceManagerWriteGuard>(endpoints);
}

}  // namespace statefsck::yarn
