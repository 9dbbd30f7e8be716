#include "scanners/core/source.h"

#include <xxhash.h>

#include <array>
#include <atomic>

#include "formats/path.h"
#include "scanners/core/error.h"

namespace statefsck {
namespace {

// The fault of the nearest cached directory at or above `path`, if it has one.
std::optional<ReadError> FindListingError(const Nodes& nodes, std::string_view path) {
  auto found = nodes.find(path);
  while (found == nodes.end() && !path.empty()) found = nodes.find(path = GetParentPath(path));
  if (found == nodes.end()) return std::nullopt;
  const Node& node = found->second;
  if (node.fault() == FAULT_NONE || node.type() == NODE_FILE) return std::nullopt;
  return ReadError{node.fault(), node.fault_detail()};
}

}  // namespace

Node ToFailedNode(const ReadError& error) {
  return ToNode({.fault = error.fault, .fault_detail = error.detail});
}

Node ReadCachedNode(const Nodes& nodes, std::string_view path) {
  if (const auto found = nodes.find(path); found != nodes.end()) return found->second;
  return FindListingError(nodes, path).transform(ToFailedNode).value_or(Node());
}

ChildList ListCachedChildren(const Nodes& nodes, std::string_view path) {
  if (const auto error = FindListingError(nodes, path)) return std::unexpected(*error);
  return FindChildren(nodes, path);
}

Entry ToEntry(std::string_view path, const Node& node) {
  Entry entry{.path = path, .type = node.type(), .fault = node.fault()};
  entry.fault_detail = node.fault_detail();
  entry.acl = node.metadata().znode_acl();
  if (node.has_data()) entry.data = node.data();
  if (node.has_sidecar()) entry.sidecar = node.sidecar();
  return entry;
}

Node ToNode(const Entry& entry) {
  Node node;
  node.set_type(entry.type);
  if (entry.data) node.set_data(std::string(*entry.data));
  if (entry.sidecar) node.set_sidecar(std::string(*entry.sidecar));
  const auto parse = [](std::string_view bytes, Metadata& metadata) {
    metadata.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  };
  if (!entry.metadata.empty()) parse(entry.metadata, *node.mutable_metadata());
  if (!entry.sidecar_metadata.empty())
    parse(entry.sidecar_metadata, *node.mutable_sidecar_metadata());
  if (!entry.acl.empty()) node.mutable_metadata()->set_znode_acl(std::string(entry.acl));
  if (entry.fault != FAULT_NONE) {
    node.set_fault(entry.fault);
    node.set_fault_detail(std::string(entry.fault_detail));
  }
  return node;
}

void VisitWithMetadata(int worker, std::string_view path, const Node& node, const Visitor& visit) {
  const std::string metadata = node.metadata().SerializeAsString();
  const std::string sidecar_metadata = node.sidecar_metadata().SerializeAsString();
  Entry entry = ToEntry(path, node);
  entry.metadata = metadata;
  entry.sidecar_metadata = sidecar_metadata;
  visit(worker, entry);
}

void Source::WalkWithMetadata(std::string_view root, const Visitor& visit) const {
  if (GetBackend() == Backend::kLevelDb) return Walk(root, visit);
  Walk(root, [&](int worker, const Entry& entry) {
    VisitWithMetadata(worker, entry.path, ReadNode(entry.path), visit);
  });
}

void Source::RequireReadable(std::string_view path, Fault fault, std::string_view detail) const {
  if (IsReadFailure(fault)) throw Error("cannot read {}: {}", FormatPath(path), detail);
}

Node Source::Read(std::string_view path) const {
  Node node = ReadNode(path);
  RequireReadable(path, node.fault(), node.fault_detail());
  return node;
}

std::vector<Child> Source::List(std::string_view path) const {
  ChildList children = ListChildren(path);
  if (!children) throw Error("cannot list {}: {}", FormatPath(path), children.error().detail);
  return std::move(*children);
}

std::vector<ChildList> Source::ListEach(std::span<const std::string> paths) const {
  std::vector<ChildList> lists;
  for (const std::string& path : paths) lists.push_back(ListChildren(path));
  return lists;
}

std::shared_ptr<const Blob> Source::Open(std::string_view path) const {
  Node node = Read(path);
  if (!node.has_data()) throw Error("cannot read {}: it holds no data", path);
  return std::make_shared<Blob>(std::move(*node.mutable_data()));
}

uint64_t ComputeFingerprint(const Entry& entry) {
  // Reading a corrupt block can make the NameNode drop it.
  uint64_t hash = entry.type + 16 * (IsDestroyed(entry.fault) ? FAULT_LOST : entry.fault);
  for (const auto& part : {std::optional(entry.path), entry.data, entry.sidecar}) {
    hash = part ? XXH3_64bits_withSeed(part->data(), part->size(), hash) : hash + 1;
  }
  return hash;
}

uint64_t ComputeFingerprint(const Source& source) {
  std::atomic<uint64_t> sum = 0;
  source.Walk("", [&](int /*worker*/, const Entry& entry) { sum += ComputeFingerprint(entry); });
  return sum;
}

std::string_view ToString(Backend backend) {
  return std::array{"filesystem", "zookeeper", "leveldb"}.at(static_cast<size_t>(backend));
}

std::string_view GetDisplayName(Backend backend) {
  return std::array{"FileSystem", "ZooKeeper", "LevelDB"}.at(static_cast<size_t>(backend));
}

}  // namespace statefsck
