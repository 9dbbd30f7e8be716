#pragma once

#include <cstdint>
#include <expected>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/node.pb.h"
#include "scanners/core/blob.h"

namespace statefsck {

class Findings;

inline constexpr size_t kMaxRecordSize = size_t{256} << 20;
inline constexpr int kMaxPathDepth = 100;

// The data model of a source, which determines how a daemon lays out its records.
enum class Backend : uint8_t {
  kFileSystem,  // Files in directories.
  kZooKeeper,   // Nodes that have both data and children.
  kLevelDb,     // Keys only: a "/" in one implies no parent.
};

// A non-owning view of a Node, valid during a Visitor call.
struct Entry {
  std::string_view path;
  NodeType type = NODE_ABSENT;
  std::optional<std::string_view> data;
  std::optional<std::string_view> sidecar;
  Fault fault = FAULT_NONE;
  std::string_view fault_detail;
  std::string_view acl;                         // Of a znode, where it is known.
  std::string_view metadata, sidecar_metadata;  // Serialized. Set only if requested.
  bool forbidden = false;                       // statefsck could read it, but the daemon cannot.
  bool unwritable = false;  // Another user's directory that the daemon cannot write to.
};

using Nodes = std::map<std::string, Node, std::less<>>;

struct Child {
  std::string name;
  NodeType type;
};

struct ReadError {
  Fault fault;
  std::string detail;
};

using ChildList = std::expected<std::vector<Child>, ReadError>;

// Called from several threads at once, but from only one for each `worker`.
using Visitor = std::function<void(int worker, const Entry& entry)>;

// One write of one path, from the storage's history.
struct Revision {
  std::string_view path;
  int64_t number = 0;  // A zxid, or LevelDB's sequence number.
  int64_t time = 0;    // 0 where it is not recorded.
  std::optional<std::string_view> data;
  bool deleted = false;
  int64_t session = 0;
};

// Revision::data is valid for the lifetime of `file` or, if that is null, only during the call.
// ZooKeeper's revisions arrive in order, and LevelDB's from several threads concurrently.
using RevisionVisitor =
    std::function<void(const Revision&, const std::shared_ptr<const Blob>& file)>;

// Read-only access to a tree of entries. An unreadable entry is visited with a fault, and the walk
// continues. A ".NAME.crc" file is not an entry but the sidecar of NAME.
class Source {
 public:
  virtual ~Source() = default;

  virtual Backend GetBackend() const = 0;
  // On HDFS, unlike on a local disk, a rename does not overwrite its destination.
  virtual bool IsOnHdfs() const { return false; }

  // Visits the entry at `root` and everything below it, in no particular order.
  virtual void Walk(std::string_view root, const Visitor& visit) const = 0;

  virtual void WalkWithMetadata(std::string_view root, const Visitor& visit) const;

  // Returns an absent node if `path` does not exist, and a node with a fault if the read failed.
  virtual Node ReadNode(std::string_view path) const = 0;

  // Returns the children of `path` in unspecified order; empty if `path` does not exist.
  // Returns a ReadError if the listing was denied or did not complete.
  virtual ChildList ListChildren(std::string_view path) const = 0;

  // ReadNode() and ListChildren() for callers that act on the result. These throw if the read was
  // denied or did not complete, so that a failure is never taken for absence.
  Node Read(std::string_view path) const;
  std::vector<Child> List(std::string_view path) const;
  void RequireReadable(std::string_view path, Fault fault, std::string_view detail) const;

  // `path` as error messages show it.
  virtual std::string FormatPath(std::string_view path) const { return std::string(path); }

  // ListChildren() for each of `paths`. A remote source sends the requests together.
  virtual std::vector<ChildList> ListEach(std::span<const std::string> paths) const;

  // Opens a file of any size, such as a snapshot. Throws if it cannot be read.
  virtual std::shared_ptr<const Blob> Open(std::string_view path) const;

  // Adds findings about the storage itself, as opposed to the entries in it.
  virtual void Inspect(Findings& /*findings*/) const {}

  // A source contains every entry that can be salvaged from its storage. Returns the entries that
  // the daemon would load if it would silently load fewer, and otherwise null.
  virtual const Source* GetDaemonView() const { return nullptr; }

  // ZooKeeper's and LevelDB's files still hold writes that were overwritten or deleted.
  virtual bool HasHistory() const { return false; }
  virtual void WalkRevisions(const RevisionVisitor& /*visit*/) const {}
};

Entry ToEntry(std::string_view path, const Node& node);
Node ToNode(const Entry& entry);

// Visits a node with its metadata.
void VisitWithMetadata(int worker, std::string_view path, const Node& node, const Visitor& visit);

// Returns the children of `path` among items that are sorted by path. `seek` returns the lower
// bound of a key, and `describe` the path and the type of an item.
template <typename Iterator, typename Seek, typename Describe>
std::vector<Child> FindSortedChildren(std::string_view path, Iterator end, Seek seek,
                                      Describe describe) {
  const std::string prefix = path.empty() ? "" : std::string(path) + "/";
  std::vector<Child> children;
  for (Iterator it = seek(prefix + '\0'); it != end;) {
    const auto [key, type] = describe(*it);
    if (!key.starts_with(prefix)) break;
    const size_t slash = key.find('/', prefix.size());
    if (slash == std::string::npos) {
      children.push_back({std::string(key.substr(prefix.size())), type});
      ++it;
    } else {
      it = seek(std::string(key.substr(0, slash)) + static_cast<char>('/' + 1));
    }
  }
  return children;
}

// FindSortedChildren() for `map`. `get_type` returns the NodeType of a value.
template <typename Map, typename GetType>
std::vector<Child> FindChildren(const Map& map, std::string_view path, GetType get_type) {
  return FindSortedChildren(
      path, map.end(), [&](std::string_view key) { return map.lower_bound(key); },
      [&](const auto& item) {
        return std::pair(std::string_view(item.first), get_type(item.second));
      });
}

inline std::vector<Child> FindChildren(const Nodes& nodes, std::string_view path) {
  return FindChildren(nodes, path, [](const Node& node) { return node.type(); });
}

// ReadNode() and ListChildren() on the `nodes` that a walk visited. Below a directory that the walk
// could not list, these report that directory's fault.
Node ReadCachedNode(const Nodes& nodes, std::string_view path);
ChildList ListCachedChildren(const Nodes& nodes, std::string_view path);

// Returns a node that has only the fault of `error`.
Node ToFailedNode(const ReadError& error);

// Whether the read failed for a reason independent of the entry's content and existence.
inline bool IsReadFailure(Fault fault) {
  return fault == FAULT_UNREACHABLE || fault == FAULT_DENIED;
}

// Whether `fault` means that the entry's data is lost or corrupt, not merely inaccessible.
inline bool IsDestroyed(Fault fault) { return fault == FAULT_LOST || fault == FAULT_CORRUPT; }

// Whether the entry or its sidecar exists.
inline bool Exists(const Node& node) { return node.type() != NODE_ABSENT || node.has_sidecar(); }

// Hashes the path, type, data and sidecar. A source's fingerprint is the sum over its entries.
uint64_t ComputeFingerprint(const Entry& entry);
uint64_t ComputeFingerprint(const Source& source);

// The machine-readable name ("filesystem") and the display name ("FileSystem").
std::string_view ToString(Backend backend);
std::string_view GetDisplayName(Backend backend);

}  // namespace statefsck
