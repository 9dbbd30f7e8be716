#include "scanners/zookeeper/data_directory.h"

#include "formats/text.h"
#include "formats/zookeeper/exports.h"
#include "formats/zookeeper/snapshot.h"
#include "scanners/core/error.h"
#include "scanners/zookeeper/finding_types.h"
#include "scanners/zookeeper/replay.h"

namespace statefsck::zookeeper {
namespace {

constexpr size_t kMaxSnapshotAttempts = 100;

std::optional<int64_t> ParseNumberFile(const Node& file) {
  return ParseInteger<int64_t>(TrimWhitespace(file.data()));
}

// The server falls back to an older snapshot, but 3.4.6 first allocates any length that it reads.
void ReportDamagedSnapshot(const BaseSnapshot& base_snapshot, Findings& findings) {
  Finding& finding = findings.AddFinding(
      kZooKeeperSnapshotDamaged, base_snapshot.file.name,
      base_snapshot.summary.complete ? "Fails its seal." : "Is truncated or malformed.");
  finding.severity =
      base_snapshot.summary.has_oversized_length ? Severity::kLoss : Severity::kNotice;
  if (!base_snapshot.summary.has_oversized_length) return;
  finding.message += " A length in it can exhaust the heap of a ZooKeeper 3.4.";
  finding.rewrite = {.reason = "Write one new snapshot from the older one and the logs."};
}

// If no snapshot is valid, logs that start at the first transaction are lossless, so they are
// preferred to a corrupt snapshot.
BaseSnapshot ChooseBaseSnapshot(const DataDirectory& directory,
                                const std::vector<NumberedFile>& logs, Findings& findings) {
  const SourceDirectory& snapshot_directory = directory.snapshots;
  std::vector<NumberedFile> snapshots = ListNumberedFiles(snapshot_directory.List(), "snapshot");
  std::ranges::reverse(snapshots);
  snapshots.resize(std::min(snapshots.size(), kMaxSnapshotAttempts));
  std::optional<BaseSnapshot> newest;
  for (const NumberedFile& file : snapshots) {
    BaseSnapshot base_snapshot = LoadSnapshot(snapshot_directory, file);
    if (base_snapshot.summary.sealed) return base_snapshot;
    ReportDamagedSnapshot(base_snapshot, findings);
    if (!newest || (base_snapshot.summary.complete && !newest->summary.complete))
      newest = std::move(base_snapshot);
  }
  const bool logs_are_complete = StartsAtFirstZxid(logs);
  if (newest) {
    Finding& finding = findings.GetAll().front();
    finding.severity = Severity::kBlocker;
    finding.message += " No snapshot is intact.";
    finding.rewrite =
        logs_are_complete
            ? StorageRepair{LOSS_NONE, "Write a snapshot from the logs, which are complete."}
            : StorageRepair{LOSS_LIVE,
                            "Write a snapshot from what is readable. Which nodes of any "
                            "tenant are damaged or missing cannot be told."};
    if (!logs_are_complete) return std::move(*newest);
  }
  return LoadSnapshot(nullptr, {0, ""});
}

void ReportMissingSnapshot(const Replay& replay, Findings& findings) {
  Finding& finding = findings.AddFinding(kZooKeeperSnapshotMissing, "snapshot.0",
                                         "There are logs, but no snapshot.");
  finding.rewrite = {.reason = "Write a snapshot from the logs."};
  // Digests were added in ZooKeeper 3.6.
  if (!replay.has_digests) finding.severity = Severity::kNotice;
}

void ReportSnapshotWithoutLogs(const BaseSnapshot& base_snapshot, bool named, Findings& findings) {
  findings.AddFinding(kZooKeeperSnapshotAlone, base_snapshot.file.name,
                      "No log is here, so whatever changed after this snapshot is not seen.");
  if (named && base_snapshot.summary.max_observed_zxid > base_snapshot.file.zxid) {
    findings.AddFinding(
        kZooKeeperSnapshotFuzzy, base_snapshot.file.name,
        fmt::format("Begun at zxid {:#x}, it holds changes up to {:#x}.", base_snapshot.file.zxid,
                    base_snapshot.summary.max_observed_zxid));
  }
  base_snapshot.source->zxid =
      std::max(base_snapshot.file.zxid, base_snapshot.summary.max_observed_zxid);
}

void CheckEpochFiles(MemberState& server) {
  const int64_t data_epoch = GetZxidEpoch(server.salvaged->zxid);
  const auto read_epoch = [&](std::string_view name, int64_t min_epoch) {
    const Node file = server.directory.snapshots.Read(name);
    // The server recreates a missing epoch file, and completes an interrupted update.
    const auto pending =
        ParseNumberFile(server.directory.snapshots.Read(std::string(name) + ".tmp"));
    const int64_t epoch = std::max(Exists(file) ? ParseNumberFile(file).value_or(-1) : min_epoch,
                                   pending.value_or(-1));
    if (epoch < min_epoch) {
      server.findings
          .AddFinding(kZooKeeperEpochInvalid, name,
                      fmt::format("Must be a number of at least {}.", min_epoch))
          .rewrite = {.reason = "Write one new snapshot and new epoch files."};
    }
    return std::max(epoch, min_epoch);
  };
  server.current_epoch = read_epoch(kCurrentEpochFile, data_epoch);
  server.accepted_epoch = read_epoch(kAcceptedEpochFile, server.current_epoch);
}

void RestoreNulls(Tree& tree, IsNullWhenEmpty is_null_when_empty) {
  for (const auto& [path, node] : tree.GetNodes()) {
    if (node.data == "" && is_null_when_empty(path)) {
      tree.Add(path, {.stat = node.stat});
    }
  }
}

MemberState LoadExport(ExportParseStatus result, std::shared_ptr<TreeSource> source,
                       const std::string& path) {
  if (result == ExportParseStatus::kWithoutData) {
    throw Error(
        "{} lists the nodes but holds none of their data. Give the snapshot itself, or make "
        "the export with `zkSnapShotToolkit.sh -d SNAPSHOT`",
        path);
  }
  if (result == ExportParseStatus::kDamaged)
    throw Error("the export {} is truncated or damaged", path);
  for (const auto& [name, node] : source->tree.GetNodes()) {
    source->zxid = std::max({source->zxid, node.stat.mzxid, node.stat.pzxid});
  }
  MemberState server{.salvaged = std::move(source)};
  server.findings.AddFinding(kZooKeeperExport, GetBaseName(path),
                             "Is an export, not the server's own files.");
  return server;
}

}  // namespace

std::vector<NumberedFile> ListNumberedFiles(const std::vector<Child>& children,
                                            std::string_view prefix) {
  std::vector<NumberedFile> files;
  for (const Child& child : children) {
    std::string_view rest = child.name;
    if (ConsumeUntil(rest, '.') != prefix || child.type == NODE_DIRECTORY) continue;
    if (const auto zxid = ParseInteger<int64_t>(ConsumeUntil(rest, '.'), 16); zxid >= 0) {
      files.push_back({*zxid, child.name});
    }
  }
  std::ranges::sort(files);
  return files;
}

bool DataDirectory::IsEnsembleMember() const {
  return snapshots.files &&
         (Exists(snapshots.Read(kCurrentEpochFile)) || Exists(snapshots.Read(kAcceptedEpochFile)));
}

std::optional<int64_t> DataDirectory::ReadMemberId() const {
  return ParseNumberFile(snapshots.files->Read(JoinPath(GetParentPath(snapshots.path), "myid")));
}

MemberState LoadMember(const DataDirectory& directory) {
  MemberState server{.directory = directory};
  const std::vector<NumberedFile> logs = ListNumberedFiles(directory.logs.List(), "log");
  const BaseSnapshot base_snapshot = ChooseBaseSnapshot(directory, logs, server.findings);
  server.salvaged = base_snapshot.source;
  if (logs.empty()) {
    if (base_snapshot.summary.sealed)
      ReportSnapshotWithoutLogs(base_snapshot, true, server.findings);
  } else {
    const bool has_snapshot = !base_snapshot.file.name.empty() || !server.findings.GetAll().empty();
    const Replay replay = ReplayLogs(base_snapshot, directory.logs, logs, server.findings);
    server.served_tree = replay.served_tree;
    if (!has_snapshot) ReportMissingSnapshot(replay, server.findings);
  }
  if (directory.IsEnsembleMember()) CheckEpochFiles(server);
  return server;
}

std::optional<MemberState> LoadSavedTree(const std::shared_ptr<const Blob>& file,
                                         const std::string& path,
                                         IsNullWhenEmpty is_null_when_empty) {
  if (file->GetBytes().starts_with(kSnapshotMagic)) {
    const std::string name(GetBaseName(path));
    const std::vector<NumberedFile> named = ListNumberedFiles({{name, NODE_FILE}}, "snapshot");
    const BaseSnapshot base_snapshot =
        LoadSnapshot(file, {named.empty() ? 0 : named.front().zxid, name});
    if (!base_snapshot.summary.complete)
      throw Error("the snapshot {} is truncated or malformed", path);
    MemberState server{.salvaged = base_snapshot.source};
    ReportSnapshotWithoutLogs(base_snapshot, !named.empty(), server.findings);
    if (!base_snapshot.summary.sealed) {
      server.findings.AddFinding(kZooKeeperSnapshotDamaged, name, "Fails its seal.").rewrite = {
          LOSS_LIVE, "Write a snapshot from it as it is. Which node is damaged cannot be told."};
    }
    return server;
  }
  const auto decoded = DecodeText(file->GetBytes());
  if (!decoded) throw Error("{} is not valid UTF-16 at byte {}", path, decoded.error());
  const std::string& text = *decoded;
  auto source = std::make_shared<TreeSource>();
  source->tree.Add("", {.data = ""});
  ExportParseStatus result = ParseJsonExport(text, source->tree);
  if (result == ExportParseStatus::kUnrecognizedFormat) {
    result = ParseFormatterText(text, source->tree);
    RestoreNulls(source->tree, is_null_when_empty);
  }
  if (result == ExportParseStatus::kUnrecognizedFormat) return std::nullopt;
  return LoadExport(result, std::move(source), path);
}

}  // namespace statefsck::zookeeper
