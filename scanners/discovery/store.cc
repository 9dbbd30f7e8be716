#include "scanners/discovery/store.h"

#include <spdlog/spdlog.h>

#include <boost/filesystem/operations.hpp>
#include <map>
#include <ranges>

#include "formats/text.h"
#include "formats/time.h"
#include "scanners/discovery/backup_series.h"
#include "scanners/hdfs/evidence_overlay.h"
#include "scanners/io/file.h"
#include "scanners/leveldb/database_files.h"
#include "scanners/sources/revision_history.h"

namespace statefsck {
namespace {

// An opened StorageCandidate. Its stores differ from `prototype` only in their root.
struct OpenedStorage {
  Storage storage;
  Store prototype;
  std::string start;  // The location's path within `storage`.
};

OpenedStorage Connect(std::string_view url, const ConnectionOptions& access) {
  const std::string scheme(ConsumeUntil(url, ':'));
  Consume(url, "//");
  const std::string hosts(ConsumeUntil(url, '/'));
  if (hosts.find('@') != std::string::npos) {
    throw Error("a login does not belong in a location; use {}",
                scheme == "zk" ? "--zk-auth-file" : "--hdfs-user");
  }
  OpenedStorage opened{.start = std::string(url.substr(0, url.find_last_not_of('/') + 1))};
  Store& prototype = opened.prototype;
  prototype.address.set_location(prototype.location = scheme + "://" + hosts);
  if (scheme == "zk") {
    opened.storage.entries = prototype.server =
        std::make_shared<zookeeper::ServerSource>(hosts, access.zookeeper_credentials);
    prototype.address.set_kind(StoreAddress::ZOOKEEPER_SERVER);
  } else {
    prototype.hdfs = std::make_shared<hdfs::HdfsSource>(
        std::make_shared<hdfs::Client>(prototype.location, access.hdfs), access.quick);
    opened.storage = {prototype.hdfs, nullptr, prototype.hdfs->InspectCluster()};
    prototype.address.set_kind(StoreAddress::HDFS);
    *prototype.address.mutable_hdfs() = access.hdfs;
  }
  return opened;
}

zookeeper::Ensemble OpenEnsemble(const StorageCandidate& candidate,
                                 const ConnectionOptions& access) {
  if (candidate.saved_tree) return {{*candidate.saved_tree}};
  if (!access.at) return zookeeper::LoadEnsemble(candidate.members);
  return {{zookeeper::LoadMemberAt(
      candidate.members.size() == 1
          ? candidate.members.front()
          : zookeeper::LoadEnsemble(candidate.members).servers.front().directory,
      *access.at)}};
}

OpenedStorage Open(const StorageCandidate& candidate, const ConnectionOptions& access) {
  if (access.at && candidate.kind != StorageCandidate::Kind::kZooKeeperFiles) {
    throw Error("--at needs a ZooKeeper data directory with its logs, and {} is none",
                candidate.argument.substr(candidate.argument.rfind('@') + 1));
  }
  if (candidate.kind == StorageCandidate::Kind::kZooKeeperServer ||
      candidate.kind == StorageCandidate::Kind::kHdfs)
    return Connect(candidate.argument, access);
  OpenedStorage opened{
      .prototype = {.location = candidate.directory.display_path, .access = access}};
  StoreAddress& address = opened.prototype.address;
  address.set_location(candidate.directory.local);
  if (candidate.directory.files)
    opened.prototype.directory_metadata = candidate.directory.Read("").metadata();
  if (candidate.kind == StorageCandidate::Kind::kFiles) {
    // A local store is opened at its root, whose owner is assumed to be the daemon's user.
    opened.storage.entries =
        candidate.directory.local.empty()
            ? CreateSubtree({candidate.directory.files}, candidate.directory.path)
            : OpenLocalDirectory(candidate.directory.local).files;
  } else if (candidate.kind == StorageCandidate::Kind::kLevelDb) {
    if (ldb::DatabaseFiles(candidate.directory.List()).is_rocksdb) {
      throw UnsupportedStoreError("{} is a RocksDB database, as in Spark's ROCKSDB mode",
                                  candidate.directory.display_path);
    }
    opened.storage = ldb::OpenDatabase(candidate.directory);
    address.set_kind(StoreAddress::LEVELDB);
  } else {
    opened.prototype.ensemble =
        std::make_shared<zookeeper::Ensemble>(OpenEnsemble(candidate, access));
    opened.storage = opened.prototype.ensemble->ToStorage();
    address.set_kind(StoreAddress::ZOOKEEPER_FILES);
    for (const zookeeper::DataDirectory& directory : candidate.members) {
      StoreAddress::Member& member = *address.add_members();
      member.set_snapshots(directory.snapshots.local);
      member.set_logs(directory.logs.local);
      if (member.snapshots().empty() || member.logs().empty()) address.clear_location();
    }
  }
  opened.prototype.arguments = {candidate.directory.display_path};
  for (size_t i = 1; i < candidate.members.size(); ++i)
    opened.prototype.arguments.push_back(candidate.members[i].snapshots.display_path);
  // If the logs were paired by the search, or it is in an archive, use the original argument.
  const bool paired = !candidate.members.empty() &&
                      candidate.members[0].logs.display_path != candidate.directory.display_path &&
                      access.zookeeper_log_directories.empty();
  if (paired || address.location().empty()) {
    opened.prototype.arguments = {candidate.argument};
    opened.prototype.has_siblings = candidate.has_siblings;
  }
  if (address.location().empty() || access.at) {
    address.set_kind(StoreAddress::READ_ONLY);
    address.set_location(boost::filesystem::absolute(candidate.directory.display_path).string());
  }
  return opened;
}

Store MakeStore(const OpenedStorage& opened, const StoreKind& kind, const std::string& root,
                const ConnectionOptions& access) {
  Store store = opened.prototype;
  store.address.set_daemon(kind.id);
  store.access = access;
  store.address.set_root(root);
  store.source = CreateSubtree(opened.storage, root);
  if (store.ensemble) store.location += ":/" + root;
  if (store.server || store.hdfs) store.arguments = {store.location += "/" + root};
  if (store.hdfs) store.hdfs_root = root;
  return store;
}

const StoreKind& FindDatabaseKind(const Source& database, const SourceDirectory& directory) {
  const auto has_key = [&](std::string_view key) { return Exists(database.Read(key)); };
  const std::string_view name =
      GetBaseName(directory.path.empty() ? directory.local : directory.path);
  for (const StoreKind* kind : GetStoreKinds()) {
    if (kind->owns_database != nullptr &&
        (name == kind->leveldb_root || kind->owns_database(database))) {
      return *kind;
    }
  }
  if (has_key("nm-schema-version") || name == "yarn-nm-state") {
    throw UnsupportedStoreError("{} is a NodeManager's LevelDB store", directory.display_path);
  }
  if (has_key("jhs-schema-version") || name == "mr-jhs-state") {
    throw UnsupportedStoreError("{} is a JobHistory server's LevelDB store",
                                directory.display_path);
  }
  throw UnsupportedStoreError("{} is another program's LevelDB database", directory.display_path);
}

// Maps the path that identifies a store, its root or its marker znode, to the store's kind.
using FoundRoots = std::map<std::string, const StoreKind*>;

std::string_view GetIdentifyingZnode(const StoreKind* kind) {
  return kind->marker_znode.empty() ? kind->zookeeper_root : kind->marker_znode;
}

// The non-empty names that `get_name` gives for the kinds, joined by "or".
template <typename GetName>
std::string JoinKindNames(GetName get_name) {
  auto names = GetStoreKinds() | std::views::transform(get_name) |
               std::views::filter([](std::string_view name) { return !name.empty(); });
  return names | std::views::join_with(std::string_view(" or ")) | std::ranges::to<std::string>();
}

FoundRoots FindDeletedRoots(const OpenedStorage& opened) {
  FoundRoots roots;
  if (!opened.storage.history) return roots;
  opened.storage.history([&](const Revision& revision, const auto& /*file*/) {
    if (!revision.deleted) return;
    for (const StoreKind* kind : GetStoreKinds()) {
      if (GetBaseName(revision.path) == GetIdentifyingZnode(kind))
        roots.emplace(revision.path, kind);
    }
  });
  return roots;
}

// Searches a ZooKeeper tree or HDFS.
FoundRoots SearchTree(const Source& entries, const std::string& start) {
  FoundRoots roots;
  std::vector<SearchFailure> failures;
  FindRoots(entries, start, failures, [&](const std::string& path, const auto& children) {
    const std::string_view name = GetBaseName(path);
    for (const StoreKind* kind : GetStoreKinds()) {
      if (entries.IsOnHdfs() && !kind->supports_hdfs) continue;
      if ((!name.empty() && name == kind->marker_znode) ||
          (kind->is_root != nullptr && kind->is_root(name, children))) {
        return roots.emplace(path, kind).second;
      }
    }
    return false;
  });
  for (SearchFailure& failure : failures) {
    failure.path = "/" + failure.path;
    // On a shared server, other tenants' subtrees are usually private or large.
    if (roots.empty() || failure.error.fault == FAULT_UNREACHABLE) throw ToError(failure);
  }
  if (!failures.empty()) {
    spdlog::warn("{} not searched for more stores; the first is {}: {}",
                 FormatCount(failures.size(), "path"),
                 EscapeControlCharacters(failures.front().path),
                 EscapeControlCharacters(failures.front().error.detail));
  }
  return roots;
}

// A marker znode is a child of the root.
std::string GetStoreRoot(const StoreKind& kind, const std::string& identifying_path) {
  return kind.marker_znode.empty() ? identifying_path
                                   : std::string(GetParentPath(identifying_path));
}

std::vector<Store> OpenStores(const StorageCandidate& candidate, const ConnectionOptions& access) {
  const OpenedStorage opened = Open(candidate, access);
  const Source& entries = *opened.storage.entries;
  if (candidate.store_kind != nullptr)
    return {MakeStore(opened, *candidate.store_kind, "", access)};
  if (entries.GetBackend() == Backend::kLevelDb)
    return {MakeStore(opened, FindDatabaseKind(entries, candidate.directory), "", access)};
  FoundRoots roots = SearchTree(entries, opened.start);
  if (access.with_deleted || (roots.empty() && !access.at)) {
    for (const auto& [root, kind] : FindDeletedRoots(opened)) {
      if (!access.with_deleted) {
        Store deleted = opened.prototype;
        deleted.address.set_root(GetStoreRoot(*kind, root));
        throw Error("{}", *DescribeDeletion(*CreateSubtree(opened.storage, ""), root, deleted));
      }
      roots.emplace(root, kind);
    }
  }
  std::vector<Store> stores;
  for (const auto& [root, kind] : roots) {
    const bool is_marker = !kind->marker_znode.empty();
    Store& store = stores.emplace_back(MakeStore(opened, *kind, GetStoreRoot(*kind, root), access));
    store.has_siblings |= roots.size() > 1 && (opened.prototype.ensemble || is_marker);
  }
  if (!stores.empty()) return stores;
  if (const Finding* damage = opened.storage.findings.FindStorageDamage())
    throw Error("no store can be read in {}: {}: {}", opened.prototype.location, damage->path,
                damage->message);
  if (!Exists(entries.Read(opened.start)))
    throw Error("{}/{} does not exist", opened.prototype.location, opened.start);
  if (entries.IsOnHdfs()) {
    throw Error("no {} can be seen under {}/{}", JoinKindNames(&StoreKind::filesystem_root),
                opened.prototype.location, opened.start);
  }
  throw UnsupportedStoreError("the ZooKeeper at {} holds no {}{}", opened.prototype.location,
                              JoinKindNames(GetIdentifyingZnode),
                              opened.start.empty() ? "" : " under /" + opened.start);
}

[[noreturn]] void ThrowNoStoreError(const SourceDirectory& files, const std::string& location) {
  for (const Child& child : files.List()) {
    const std::string path = JoinPath(location, child.name);
    const auto is_root = [&](const StoreKind* kind) {
      return kind->is_root != nullptr && kind->is_root(child.name, {});
    };
    if (child.type == NODE_LINK &&
        (std::ranges::any_of(GetStoreKinds(), is_root) || child.name == "version-2")) {
      throw Error("{} is a symbolic link, which a search does not follow; name it directly", path);
    }
  }
  throw Error(
      "no state store in {}: it holds no FSRMStateRoot, LevelDB database, ZooKeeper data or Spark "
      "record",
      location);
}

}  // namespace

void ForEachStore(std::span<const std::string> locations, const ConnectionOptions& access,
                  const std::function<void(Store)>& on_store,
                  const std::function<void(const std::string&, const Error&)>& on_error) {
  std::vector<StorageCandidate> candidates;
  std::vector<std::string> backup_files;
  for (const std::string& location : locations) {
    try {
      SourceDirectory files;
      SearchDetails details;
      std::vector<StorageCandidate> found = FindStorageCandidates(location, files, &details);
      for (const SearchFailure& failure : details.failures)
        on_error(failure.path, ToError(failure));
      const BackupSearchResult backups = access.with_backups || found.empty()
                                             ? FindBackups(files, found, details.others)
                                             : BackupSearchResult();
      std::ranges::copy(backups.files, std::back_inserter(backup_files));
      for (const std::string& path :
           access.with_backups ? backups.empty_backups : std::vector<std::string>()) {
        if (std::ranges::contains(details.failures, path, &SearchFailure::path)) continue;
        on_error(path, Error("no state store in {}, though it is named like the backups beside it",
                             path));
      }
      if (found.empty() && !(backups.files.empty() && details.failures.empty())) continue;
      if (found.empty() && access.expected_kind != nullptr &&
          access.expected_kind->contains_records != nullptr &&
          std::ranges::count(files.List(), NODE_DIRECTORY, &Child::type) == 0) {
        found.push_back({.kind = StorageCandidate::Kind::kFiles,
                         .argument = location,
                         .directory = files,
                         .store_kind = access.expected_kind});
      }
      if (found.empty()) ThrowNoStoreError(files, location);
      std::ranges::move(found, std::back_inserter(candidates));
    } catch (const Error& error) {
      on_error(location, error);
    } catch (const std::bad_alloc&) {
      on_error(location, Error("cannot open {}: {}", location, kOutOfMemoryMessage));
    }
  }
  JoinZooKeeperCandidates(candidates, access);
  // An unsupported store is an error only if its argument contains no supported one.
  std::set<std::string> paths_with_store;
  std::vector<std::pair<std::string, UnsupportedStoreError>> unsupported;
  for (StorageCandidate& candidate : candidates) {
    candidate.has_siblings =
        std::ranges::count(candidates, candidate.argument, &StorageCandidate::argument) > 1;
    // In a URL, the text before an "@" would be credentials.
    const std::string location = candidate.directory.display_path.empty()
                                     ? candidate.argument.substr(candidate.argument.rfind('@') + 1)
                                     : candidate.directory.display_path;
    try {
      for (Store& store : OpenStores(candidate, access)) on_store(std::move(store));
    } catch (const UnsupportedStoreError& error) {
      unsupported.emplace_back(candidate.argument, error);
      continue;
    } catch (const Error& error) {
      on_error(location, error);
    } catch (const std::bad_alloc&) {
      on_error(location, Error("cannot read {}: {}", location, kOutOfMemoryMessage));
    }
    paths_with_store.insert(candidate.argument);
  }
  for (const auto& [argument, error] : unsupported) {
    if (paths_with_store.contains(argument)) {
      spdlog::warn("skipped: {}", EscapeControlCharacters(error.what()));
    } else {
      on_error(argument, Error("not supported: {}", error.what()));
    }
  }
  // One at a time, since each is held in memory.
  for (const std::string& file : backup_files) ForEachStore({&file, 1}, access, on_store, on_error);
}

std::optional<std::string> DescribeDeletion(const Source& source, std::string_view root,
                                            const Store& store) {
  const std::optional<SubtreeDeletion> deletion = FindLastDeletion(source, root);
  if (!deletion) return std::nullopt;
  std::string arguments;
  for (const std::string& argument_text : store.arguments)
    arguments += QuoteShellArgument(argument_text) + " ";
  for (const std::string& directory : store.access.zookeeper_log_directories)
    arguments += fmt::format("--zk-log-dir {} ", QuoteShellArgument(directory));
  return fmt::format(
      "the store in {} was deleted whole at {}. To bring it back: statefsck copy {}DEST --store "
      "{}{} --at {:#x}",
      store.location, FormatTime(deletion->time), arguments,
      QuoteShellArgument(":/" + store.address.root()), store.access.credential_options,
      deletion->last_intact_zxid);
}

std::vector<Store> FindStores(std::span<const std::string> locations,
                              const ConnectionOptions& access) {
  std::vector<Store> stores;
  ForEachStore(
      locations, access, [&](Store store) { stores.push_back(std::move(store)); },
      [](const std::string& /*location*/, const Error& error) { throw error; });
  return stores;
}

std::pair<std::shared_ptr<const Source>, std::string> OpenRaw(
    std::span<const std::string> locations, const ConnectionOptions& access) {
  SourceDirectory files;
  std::vector<StorageCandidate> candidates;
  for (const std::string& location : locations)
    std::ranges::move(FindStorageCandidates(location, files), std::back_inserter(candidates));
  JoinZooKeeperCandidates(candidates, access);
  if (locations.size() > 1 && candidates.size() != 1)
    throw Error("--raw lists one location, or the members of one ensemble");
  if (candidates.size() != 1 || candidates[0].kind == StorageCandidate::Kind::kFiles)
    return {files.files, files.path};
  const OpenedStorage opened = Open(candidates[0], access);
  return {opened.storage.daemon_view ? opened.storage.daemon_view : opened.storage.entries,
          opened.start};
}

void JoinWithEvidence(Store& copy, const hdfs::ShellOutput& output) {
  if (copy.source->GetBackend() != Backend::kFileSystem || copy.hdfs ||
      !copy.GetKind().supports_hdfs) {
    throw Error("saved HDFS output describes a local copy of a FileSystem store, and {} is none",
                copy.location);
  }
  const auto joined = std::make_shared<hdfs::EvidenceOverlay>(
      copy.source, output, copy.GetKind().filesystem_root, copy.access.hdfs.assume_lost());
  copy.source = joined;
  copy.hdfs_root = joined->GetRoot();
  copy.address.set_kind(StoreAddress::READ_ONLY);
}

std::vector<Store> FindSnapshots(const Store& store) {
  std::vector<Store> snapshots;
  if (!store.hdfs) return snapshots;
  for (const std::string& path : store.hdfs->FindSnapshots(store.hdfs_root)) {
    snapshots.push_back({.location = "/" + path, .source = CreateSubtree({store.hdfs}, path)});
  }
  return snapshots;
}

Store OpenDestination(const std::string& url, const StoreKind& kind, std::string_view default_root,
                      const ConnectionOptions& access) {
  const OpenedStorage opened = Connect(url, access);
  if (opened.prototype.hdfs && !kind.supports_hdfs)
    throw Error("a {} keeps no store on HDFS", kind.daemon_name);
  if (opened.start.empty()) return MakeStore(opened, kind, std::string(default_root), access);
  if (!IsContainedPath(opened.start)) throw Error("/{} is not a plain path", opened.start);
  const std::string_view name = opened.prototype.hdfs ? kind.filesystem_root : kind.zookeeper_root;
  return MakeStore(opened, kind,
                   GetBaseName(opened.start) == name ? opened.start : JoinPath(opened.start, name),
                   access);
}

Store OpenStore(const StoreAddress& address, const ConnectionOptions& access) {
  const StoreKind& kind = GetStoreKind(address.daemon());
  StorageCandidate candidate{.kind = StorageCandidate::Kind::kZooKeeperServer,
                             .argument = address.location()};
  switch (address.kind()) {
    case StoreAddress::READ_ONLY:
      return {.location = address.location(), .address = address};
    case StoreAddress::ZOOKEEPER_SERVER:
      break;
    case StoreAddress::HDFS: {
      ConnectionOptions recorded{.hdfs = address.hdfs(), .assume_stopped = access.assume_stopped};
      recorded.hdfs.MergeFrom(access.hdfs);
      return MakeStore(Connect(address.location(), recorded), kind, address.root(), recorded);
    }
    case StoreAddress::ZOOKEEPER_FILES:
      candidate.kind = StorageCandidate::Kind::kZooKeeperFiles;
      candidate.directory = OpenLocalDirectory(address.location());
      for (const StoreAddress::Member& member : address.members()) {
        candidate.members.push_back(
            {OpenLocalDirectory(member.snapshots()), OpenLocalDirectory(member.logs())});
      }
      if (candidate.members.empty())
        throw Error("no data directory is named for {}", address.location());
      break;
    default:
      candidate.kind = address.kind() == StoreAddress::LEVELDB ? StorageCandidate::Kind::kLevelDb
                                                               : StorageCandidate::Kind::kFiles;
      candidate.directory = OpenLocalDirectory(address.location());
  }
  return MakeStore(Open(candidate, access), kind, address.root(), access);
}

}  // namespace statefsck
