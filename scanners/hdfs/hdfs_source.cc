#include "scanners/hdfs/hdfs_source.h"

#include <spdlog/spdlog.h>

#include "formats/path.h"
#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/core/finding.h"
#include "scanners/hdfs/block_reader.h"
#include "scanners/hdfs/finding_types.h"

namespace statefsck::hdfs {
namespace {

constexpr size_t kMaxSnapshotCount = 10;
constexpr size_t kMaxEntryCount = 5'000'000;

Nodes ListTree(Client& client, const std::string& root) {
  Nodes nodes = {{root, ReadFileStatus(client, root)}};
  std::vector<std::string> level;
  if (nodes[root].type() == NODE_DIRECTORY) level = {root};
  for (int depth = 0; !level.empty(); ++depth) {
    std::vector<Listing> listings = ListDirectories(client, level);
    const std::vector<std::string> directories = std::exchange(level, {});
    for (size_t i = 0; i < directories.size(); ++i) {
      nodes[directories[i]].MergeFrom(listings[i].failure);
      for (auto& [name, node] : listings[i].children) {
        const std::string path = JoinPath(directories[i], name);
        if (depth == kMaxPathDepth) node.set_fault(FAULT_TOO_LARGE);
        if (node.type() == NODE_DIRECTORY && depth < kMaxPathDepth) level.push_back(path);
        nodes[path] = std::move(node);
        if (nodes.size() > kMaxEntryCount)
          throw Error("/{} holds more than 5,000,000 entries", root);
      }
    }
  }
  return nodes;
}

}  // namespace

bool HdfsSource::IsCached(std::string_view path) const {
  return cached_root_ && IsWithin(path, *cached_root_);
}

void HdfsSource::Walk(std::string_view root, const Visitor& visit) const {
  if (!IsCached(root)) {
    cached_root_ = root;
    cached_nodes_ = ListTree(*client_, *cached_root_);
    ReadFiles(*client_, cached_nodes_, quick_);
  }
  for (const auto& [path, node] : cached_nodes_) {
    if (IsWithin(path, root) && (Exists(node) || node.fault() != FAULT_NONE))
      visit(0, ToEntry(path, node));
  }
}

Node HdfsSource::ReadNode(std::string_view path) const {
  if (IsCached(path)) return ReadCachedNode(cached_nodes_, path);
  Nodes single_node = {{std::string(path), ReadFileStatus(*client_, std::string(path))}};
  ReadFiles(*client_, single_node, quick_);
  return std::move(single_node.begin()->second);
}

ChildList HdfsSource::ListChildren(std::string_view path) const {
  return IsCached(path) ? ListCachedChildren(cached_nodes_, path)
                        : ListEach(std::array{std::string(path)}).front();
}

std::vector<ChildList> HdfsSource::ListEach(std::span<const std::string> paths) const {
  std::vector<ChildList> lists;
  for (const Listing& listing : ListDirectories(*client_, paths)) {
    const Node& failure = listing.failure;
    lists.push_back(failure.fault() == FAULT_NONE
                        ? ChildList(FindChildren(listing.children, ""))
                        : std::unexpected(ReadError{failure.fault(), failure.fault_detail()}));
  }
  return lists;
}

Findings HdfsSource::InspectCluster() const {
  Findings findings;
  if (ClusterState(*client_).safe_mode)
    findings.AddFinding(kHdfsSafeMode, "", "The NameNode is in safe mode.");
  if (quick_)
    findings.AddFinding(kHdfsNotRead, "",
                        "Only names, lengths and block locations were looked at.");
  return findings;
}

// ".snapshot" exists only in the snapshotted directory, which may be any ancestor of `path`.
std::vector<std::string> HdfsSource::FindSnapshots(std::string_view path) const {
  std::vector<std::string> directories = {JoinPath(path, ".snapshot")};
  for (std::string_view ancestor = path; !ancestor.empty();)
    directories.push_back(JoinPath(ancestor = GetParentPath(ancestor), ".snapshot"));
  const std::vector<Listing> listings = ListDirectories(*client_, directories);
  std::multimap<int64_t, std::string, std::greater<>> by_time;
  for (size_t i = 0; i < directories.size(); ++i) {
    const Node& failure = listings[i].failure;
    if (failure.fault() == FAULT_DENIED) {
      spdlog::warn("the snapshots in /{} are not used: {}", EscapeControlCharacters(directories[i]),
                   EscapeControlCharacters(failure.fault_detail()));
    } else {
      RequireReadable(directories[i], failure.fault(), failure.fault_detail());
    }
    for (const auto& [name, node] : listings[i].children) {
      by_time.emplace(node.metadata().modified_ns(),
                      JoinPath(JoinPath(directories[i], name),
                               GetRelativePath(path, GetParentPath(directories[i]))));
    }
  }
  std::vector<std::string> paths;
  for (const auto& [time, snapshot] : by_time) {
    if (paths.size() < kMaxSnapshotCount) paths.push_back(snapshot);
  }
  return paths;
}

}  // namespace statefsck::hdfs
