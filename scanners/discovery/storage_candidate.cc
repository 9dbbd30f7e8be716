#include "scanners/discovery/storage_candidate.h"

#include <boost/filesystem/operations.hpp>

#include "formats/text.h"
#include "formats/zookeeper/log.h"
#include "scanners/core/error.h"
#include "scanners/io/decompression_buffer.h"
#include "scanners/io/file.h"
#include "scanners/leveldb/database_files.h"
#include "scanners/sources/archive.h"

namespace statefsck {
namespace {

namespace fs = boost::filesystem;
using zookeeper::ListNumberedFiles;

constexpr size_t kMaxSearchedPathCount = 200'000;

bool IsWebHdfs(std::string_view location) {
  return location.starts_with("webhdfs://") || location.starts_with("swebhdfs://");
}

bool HasSnapshots(const SourceDirectory& directory) {
  return !ListNumberedFiles(directory.List(), "snapshot").empty();
}
bool HasLogs(const SourceDirectory& directory) {
  return !ListNumberedFiles(directory.List(), "log").empty();
}

std::optional<StorageCandidate> DetectStorage(const SourceDirectory& directory,
                                              const std::vector<Child>& children) {
  using Kind = StorageCandidate::Kind;
  const std::string_view name =
      GetBaseName(directory.path.empty() ? directory.local : directory.path);
  for (const StoreKind* kind : GetStoreKinds()) {
    if (kind->is_root != nullptr && kind->is_root(name, children))
      return {{.kind = Kind::kFiles, .directory = directory, .store_kind = kind}};
  }
  if ((!name.empty() && std::ranges::contains(GetStoreKinds(), name, &StoreKind::leveldb_root)) ||
      ldb::DatabaseFiles(children).IsDatabase()) {
    return {{.kind = Kind::kLevelDb, .directory = directory}};
  }
  const std::vector<zookeeper::NumberedFile> snapshots = ListNumberedFiles(children, "snapshot");
  const std::vector<zookeeper::NumberedFile> logs = ListNumberedFiles(children, "log");
  // Rotated text logs are named "log.1" too.
  const auto is_log = [&](const zookeeper::NumberedFile& file) {
    return name == "version-2" ||
           directory.Open(file.name)->GetBytes().starts_with(zookeeper::kLogMagic);
  };
  if (!snapshots.empty() || std::ranges::any_of(logs, is_log))
    return {{.kind = Kind::kZooKeeperFiles,
             .directory = directory,
             .members = {{directory, directory}}}};
  for (const StoreKind* kind : GetStoreKinds()) {
    if (kind->contains_records != nullptr && kind->contains_records(directory, children))
      return {{.kind = Kind::kFiles, .directory = directory, .store_kind = kind}};
  }
  return std::nullopt;
}

std::vector<StorageCandidate> FindInFiles(const SourceDirectory& top, const std::string& location,
                                          SearchDetails* details) {
  const auto format_path = [&](std::string_view path) {
    const std::string relative_path(GetRelativePath(path, top.path));
    const bool joined = top.display_path.ends_with('/') || top.display_path.ends_with(':');
    return joined ? top.display_path + relative_path : JoinPath(top.display_path, relative_path);
  };
  std::vector<StorageCandidate> candidates;
  std::vector<SearchFailure> failures;
  FindRoots(*top.files, top.path, failures, [&](const std::string& path, const auto& children) {
    const std::string relative_path(GetRelativePath(path, top.path));
    SourceDirectory directory{
        top.files, path, format_path(path),
        top.local.empty() ? "" : (fs::path(top.local) / relative_path).string()};
    std::optional<StorageCandidate> detected = DetectStorage(directory, children);
    if (!detected && details != nullptr) {
      for (const Child& child : children)
        details->others.push_back({JoinPath(path, child.name), child.type});
    }
    if (!detected) return false;
    detected->argument = location;
    candidates.push_back(std::move(*detected));
    return true;
  });
  for (SearchFailure& failure : failures) {
    if (GetBaseName(failure.path) == kLostAndFoundName) continue;
    failure.path = format_path(failure.path);
    if (details == nullptr) throw ToError(failure);
    details->failures.push_back(std::move(failure));
  }
  std::ranges::sort(candidates, {},
                    [](const StorageCandidate& candidate) { return candidate.directory.path; });
  return candidates;
}

bool IsNullWhenEmpty(std::string_view path) {
  return std::ranges::any_of(GetStoreKinds(), [&](const StoreKind* kind) {
    return kind->is_null_when_empty != nullptr && kind->is_null_when_empty(path);
  });
}

size_t GetCommonPrefixLength(std::string_view a, std::string_view b) {
  return std::ranges::mismatch(a, b).in1 - a.begin();
}

// Assigns each directory with only logs to the snapshot-only one with the longest common prefix.
void PairWithLogDirectories(std::vector<StorageCandidate>& candidates) {
  const auto contains_only = [](const StorageCandidate& candidate, bool logs) {
    return candidate.kind == StorageCandidate::Kind::kZooKeeperFiles &&
           HasLogs(candidate.members[0].logs) == logs && HasSnapshots(candidate.directory) != logs;
  };
  for (auto logs = candidates.begin(); logs != candidates.end();) {
    StorageCandidate* owner = nullptr;
    const auto get_prefix_length = [&](const StorageCandidate& candidate) {
      return GetCommonPrefixLength(candidate.directory.display_path, logs->directory.display_path);
    };
    for (StorageCandidate& candidate : candidates) {
      if (contains_only(*logs, true) && contains_only(candidate, false) &&
          (!owner || get_prefix_length(candidate) > get_prefix_length(*owner))) {
        owner = &candidate;
      }
    }
    if (owner != nullptr) owner->members[0].logs = logs->directory;
    logs = owner != nullptr ? candidates.erase(logs) : logs + 1;
  }
}

void AssignLogDirectories(std::vector<StorageCandidate>& candidates,
                          std::span<const std::string> directories) {
  if (directories.empty()) return;
  const auto count = std::ranges::count(candidates, StorageCandidate::Kind::kZooKeeperFiles,
                                        &StorageCandidate::kind);
  if (count != std::ssize(directories)) {
    throw Error("give --zk-log-dir once for each ZooKeeper data directory; there are {}", count);
  }
  for (StorageCandidate& candidate : candidates) {
    if (candidate.kind != StorageCandidate::Kind::kZooKeeperFiles) continue;
    SourceDirectory files;
    const std::vector<StorageCandidate> found = FindStorageCandidates(directories.front(), files);
    if (found.size() != 1 || !HasLogs(found[0].directory)) {
      throw Error("--zk-log-dir {} does not hold one directory of ZooKeeper logs",
                  directories.front());
    }
    candidate.members[0].logs = found[0].directory;
    directories = directories.subspan(1);
  }
}

}  // namespace

Error ToError(const SearchFailure& failure) {
  return Error("cannot search {} for a store: {}", failure.path, failure.error.detail);
}

void FindRoots(const Source& source, const std::string& start, std::vector<SearchFailure>& failures,
               const std::function<bool(const std::string&, const std::vector<Child>&)>& is_root) {
  size_t searched = 0;
  for (std::vector<std::string> level = {start}; !level.empty();) {
    searched += level.size();
    if (searched > kMaxSearchedPathCount) {
      failures.emplace_back(start, ReadError{FAULT_TOO_LARGE,
                                             "it holds more than 200,000 paths; name one closer "
                                             "to the store"});
      break;
    }
    const std::vector<ChildList> lists = source.ListEach(level);
    const std::vector<Child> no_children;
    std::vector<std::string> next;
    for (size_t i = 0; i < level.size(); ++i) {
      // A root that is recognised by its name alone is reported, with its own read error.
      if (is_root(level[i], lists[i] ? *lists[i] : no_children)) continue;
      if (!lists[i]) {
        failures.emplace_back(level[i], lists[i].error());
      } else {
        for (const Child& child : *lists[i]) {
          if ((child.type == NODE_DIRECTORY || child.type == NODE_ZNODE) &&
              !IsStagingName(child.name))
            next.push_back(JoinPath(level[i], child.name));
        }
      }
    }
    level = std::move(next);
  }
}

void RequireKnownScheme(const std::string& location) {
  if (location.starts_with("hdfs://")) {
    throw Error(
        "{} does not say where the NameNode's web server is; give --conf DIR, or use "
        "webhdfs://HOST:9870/PATH",
        location);
  }
  if (const size_t end = location.find("://");
      end != std::string::npos && !location.starts_with("zk:") && !IsWebHdfs(location)) {
    throw Error("{}:// locations are not supported; use a local directory, zk:// or webhdfs://",
                location.substr(0, end));
  }
}

std::vector<StorageCandidate> FindStorageCandidates(const std::string& location,
                                                    SourceDirectory& files,
                                                    SearchDetails* details) {
  if (location.starts_with("zk://")) return {{StorageCandidate::Kind::kZooKeeperServer, location}};
  if (location.starts_with("file:"))
    return FindStorageCandidates(ToLocalPath(location), files, details);
  if (IsWebHdfs(location)) return {{StorageCandidate::Kind::kHdfs, location}};
  RequireKnownScheme(location);
  const Descriptor file(open(location.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  if (!file) throw Error("cannot open {}: {}", location, GetErrnoMessage());
  if (fs::is_directory(location)) {
    files = OpenLocalDirectory(fs::canonical(location).string());
    files.display_path = location;
    return FindInFiles(files, location, details);
  }
  const std::shared_ptr<const Blob> compressed = Blob::Map(*file, location);
  if (compressed->GetBytes().empty()) throw Error("{} is empty", location);
  const std::shared_ptr<const Blob> bytes = DecompressBlob(compressed, location);
  if (!bytes) throw Error("the compressed file {} is truncated or damaged", location);
  if (bytes->GetBytes().starts_with(zookeeper::kLogMagic)) {
    throw Error("{} is a ZooKeeper log, which holds only changes; give its data directory",
                location);
  }
  if (auto archive = OpenArchive(bytes, compressed->GetBytes().size(), location)) {
    files = {std::move(archive), "", location + ":", ""};
    return FindInFiles(files, location, nullptr);
  }
  std::optional<zookeeper::MemberState> tree =
      zookeeper::LoadSavedTree(bytes, location, IsNullWhenEmpty);
  if (!tree)
    throw Error("{} is not an archive, a ZooKeeper snapshot or a ZooKeeper export", location);
  return {{.kind = StorageCandidate::Kind::kSavedTree,
           .argument = location,
           .directory = {.display_path = location},
           .saved_tree = std::move(tree)}};
}

// Members are adjacent in path order. A repeated member id starts another ensemble, as in a
// directory of nightly backups.
void JoinZooKeeperCandidates(std::vector<StorageCandidate>& candidates,
                             const ConnectionOptions& access) {
  if (access.zookeeper_log_directories.empty()) PairWithLogDirectories(candidates);
  AssignLogDirectories(candidates, access.zookeeper_log_directories);
  const auto is_member = [](const StorageCandidate& candidate) {
    return candidate.kind == StorageCandidate::Kind::kZooKeeperFiles &&
           candidate.members[0].IsEnsembleMember();
  };
  std::vector<StorageCandidate> joined;
  for (StorageCandidate& candidate : candidates) {
    const auto has_same_id = [&](const zookeeper::DataDirectory& member) {
      return member.ReadMemberId() == candidate.members[0].ReadMemberId();
    };
    if (!joined.empty() && is_member(joined.back()) && is_member(candidate) &&
        std::ranges::none_of(joined.back().members, has_same_id)) {
      joined.back().members.push_back(candidate.members[0]);
    } else {
      joined.push_back(std::move(candidate));
    }
  }
  candidates = std::move(joined);
}

}  // namespace statefsck
