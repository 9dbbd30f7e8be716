#include "scanners/zookeeper/history.h"

#include "formats/time.h"
#include "formats/zookeeper/log.h"
#include "scanners/core/error.h"
#include "scanners/zookeeper/replay.h"

namespace statefsck::zookeeper {
namespace {

void ForEachTransaction(
    const SourceDirectory& directory,
    const std::function<void(const Transaction&, const std::shared_ptr<const Blob>&)>& visit) {
  for (const NumberedFile& log : ListNumberedFiles(directory.List(), "log")) {
    const std::shared_ptr<const Blob> file = directory.Open(log.name);
    ReadLog(
        file->GetBytes(), [&](const Transaction& transaction) { visit(transaction, file); },
        [](LogDamage /*damage*/) {});
  }
}

// Clocks can move backwards, so this returns the zxid preceding the first transaction after `time`.
int64_t FindZxid(const SourceDirectory& logs, int64_t time) {
  std::optional<int64_t> zxid;
  std::optional<int64_t> first_later_time;
  ForEachTransaction(logs, [&](const Transaction& transaction, const auto& /*file*/) {
    if (!first_later_time && transaction.time > time) first_later_time = transaction.time;
    if (!first_later_time) zxid = transaction.zxid;
  });
  if (zxid) return *zxid;
  throw Error("--at {}: {}", FormatTime(time),
              first_later_time ? fmt::format("the logs in {} begin later, at {}", logs.display_path,
                                             FormatTime(*first_later_time))
                               : fmt::format("{} holds no log", logs.display_path));
}

// Snapshots are fuzzy: one may contain changes after the zxid in its name.
BaseSnapshot FindSnapshotBefore(const DataDirectory& directory, std::span<const NumberedFile> logs,
                                int64_t zxid) {
  std::vector<NumberedFile> snapshots = ListNumberedFiles(directory.snapshots.List(), "snapshot");
  std::ranges::reverse(snapshots);
  for (const NumberedFile& file : snapshots) {
    if (file.zxid > zxid) continue;
    BaseSnapshot base_snapshot = LoadSnapshot(directory.snapshots, file);
    if (base_snapshot.summary.sealed && base_snapshot.summary.max_observed_zxid <= zxid)
      return base_snapshot;
  }
  if (StartsAtFirstZxid(logs)) return LoadSnapshot(nullptr, {0, ""});
  throw Error(
      "--at: {} has no intact snapshot from before zxid {:#x}, and its first logs are missing",
      directory.snapshots.display_path, zxid);
}

}  // namespace

void WalkHistory(const DataDirectory& directory, const RevisionVisitor& visit) {
  for (const NumberedFile& file : ListNumberedFiles(directory.snapshots.List(), "snapshot")) {
    const std::shared_ptr<const Blob> decompressed = OpenSnapshot(directory.snapshots, file);
    const auto parse_snapshot = [&](const ZnodeCallback& on_node) {
      Tree unused;
      return ParseSnapshot(
          decompressed->GetBytes(), unused,
          [&](size_t count) { decompressed->MarkConsumed(count); }, on_node);
    };
    if (!decompressed ||
        !parse_snapshot([](std::string_view /*path*/, const Znode& /*node*/) {}).sealed)
      continue;
    parse_snapshot([&](std::string_view path, const Znode& node) {
      visit({path, node.stat.mzxid, node.stat.mtime, node.data}, decompressed);
    });
  }
  ForEachTransaction(directory.logs, [&](const Transaction& transaction, const auto& file) {
    for (const Operation& operation : transaction.operations) {
      if (operation.type == Type::kSetAcl) continue;
      visit({operation.path, transaction.zxid, transaction.time, operation.data,
             IsDelete(operation.type), transaction.session},
            file);
    }
  });
}

MemberState LoadMemberAt(const DataDirectory& directory, const RestorePoint& restore_point) {
  const int64_t zxid =
      restore_point.zxid ? *restore_point.zxid : FindZxid(directory.logs, restore_point.time);
  const std::vector<NumberedFile> logs = ListNumberedFiles(directory.logs.List(), "log");
  const BaseSnapshot base_snapshot = FindSnapshotBefore(directory, logs, zxid);
  MemberState server{.directory = directory, .salvaged = base_snapshot.source};
  if (!ReplayLogs(base_snapshot, directory.logs, logs, server.findings, zxid).reached_limit) {
    throw Error("--at {:#x}: the logs in {} end at {:#x}", zxid, directory.logs.display_path,
                base_snapshot.source->zxid);
  }
  // No server starts from this tree, so only findings that indicate data loss are relevant.
  std::erase_if(server.findings.GetAll(), [](const Finding& finding) {
    return !finding.rewrite || finding.rewrite->loss == LOSS_NONE;
  });
  return server;
}

}  // namespace statefsck::zookeeper
