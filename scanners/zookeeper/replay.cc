#include "scanners/zookeeper/replay.h"

#include <fmt/format.h>

#include "formats/text.h"
#include "formats/zookeeper/log.h"
#include "scanners/io/decompression_buffer.h"
#include "scanners/zookeeper/finding_types.h"

namespace statefsck::zookeeper {
namespace {

bool IsNextZxid(int64_t zxid, int64_t previous) {
  return zxid <= previous + 1 ||
         (GetZxidEpoch(zxid) > GetZxidEpoch(previous) && GetZxidCounter(zxid) <= 1);
}

class Replayer {
 public:
  Replayer(const BaseSnapshot& base_snapshot, Findings& findings, int64_t max_zxid)
      : base_snapshot_(base_snapshot),
        source_(*base_snapshot.source),
        findings_(findings),
        max_zxid_(max_zxid) {
    if (base_snapshot.summary.digest_zxid == base_snapshot.file.zxid &&
        base_snapshot.file.zxid != 0) {
      expected_digest_ = base_snapshot.summary.digest;
    }
  }

  void ReplayFile(const std::string& name, const std::shared_ptr<const Blob>& file, bool is_last) {
    if (HasReachedLimit()) return;
    source_.files.push_back(file);
    if (served_) served_->files.push_back(file);
    log_name_ = name;
    skipping_ = false;
    ReadLog(
        file->GetBytes(), [&](const Transaction& transaction) { Apply(transaction, *file); },
        [&](LogDamage damage) { ReportDamage(damage, is_last); });
  }

  Replay Finish() {
    const int64_t required_zxid = base_snapshot_.summary.max_observed_zxid;
    if (pending_finding_ && findings_.GetAll()[*pending_finding_].severity == Severity::kBlocker &&
        (source_.zxid > base_snapshot_.file.zxid || last_read_zxid_ >= base_snapshot_.file.zxid)) {
      findings_.GetAll()[*pending_finding_].rewrite->loss = LOSS_LIVE;
    }
    if (source_.zxid < required_zxid) {
      AddGap(source_.zxid, required_zxid + 1).severity = Severity::kLoss;
      source_.zxid = required_zxid;
    } else if (!has_gap_ && expected_digest_ && *expected_digest_ != source_.tree.ComputeDigest()) {
      ReportDigestMismatch();
    }
    return {served_, saw_digests_, HasReachedLimit()};
  }

 private:
  bool HasReachedLimit() const { return std::max(last_read_zxid_, source_.zxid) >= max_zxid_; }

  void Apply(const Transaction& transaction, const Blob& file) {
    if (HasReachedLimit()) return;
    saw_digests_ = saw_digests_ || transaction.digest;
    last_read_zxid_ = transaction.zxid;
    const std::optional<size_t> damage = std::exchange(pending_finding_, std::nullopt);
    if (transaction.zxid <= base_snapshot_.file.zxid) return;
    if (!IsNextZxid(transaction.zxid, source_.zxid)) {
      has_gap_ = true;
      if (damage) {
        findings_.GetAll()[*damage].rewrite->loss = LOSS_LIVE;
      } else {
        // Only 3.9 detects a gap, and not one between the snapshot and the first entry.
        const bool server_detects_gap =
            base_snapshot_.summary.has_last_zxid && source_.zxid > base_snapshot_.file.zxid;
        AddGap(source_.zxid, transaction.zxid).severity =
            server_detects_gap ? Severity::kBlocker : Severity::kLoss;
      }
    }
    if (transaction.zxid > max_zxid_) return;
    source_.tree.Apply(transaction);
    source_.zxid = std::max(source_.zxid, transaction.zxid);
    if (served_ && !skipping_) served_->tree.Apply(transaction);
    expected_digest_ = transaction.digest;
    for (const Operation& operation : transaction.operations) {
      file.MarkConsumed(operation.path.size() + operation.data.value_or("").size());
    }
  }

  void ReportDamage(LogDamage damage, bool is_last) {
    if (HasReachedLimit()) return;
    if (damage.decode_error == LogErrorKind::kTorn) {
      findings_.AddFinding(
          kZooKeeperLogTorn, log_name_,
          fmt::format("Ends in half an entry, at byte {}.", FormatInteger(damage.offset)));
      return;
    }
    const bool empty = damage.decode_error == LogErrorKind::kEmpty;
    Finding& finding = findings_.AddFinding(
        kZooKeeperLogDamaged, log_name_,
        empty ? "Has no header."
              : fmt::format("Is damaged at byte {}.", FormatInteger(damage.offset)));
    finding.rewrite = {.reason = "Write one new snapshot from every transaction that is intact."};
    if (empty) {
      if (is_last && base_snapshot_.summary.has_last_zxid) finding.severity = Severity::kLoss;
      return;
    }
    pending_finding_ = findings_.GetAll().size() - 1;
    if (damage.decode_error != LogErrorKind::kSkipped) return;
    // The entries that the server skips leave a zxid gap before the next log.
    if (is_last || !base_snapshot_.summary.has_last_zxid) finding.severity = Severity::kLoss;
    if (!served_) served_ = std::make_shared<TreeSource>(source_);
    skipping_ = true;
  }

  Finding& AddGap(int64_t after, int64_t before) {
    Finding& finding = findings_.AddFinding(
        kZooKeeperLogMissing, fmt::format("log.{:x}", after + 1),
        fmt::format("No log holds the transactions after {:#x} and before {:#x}.", after, before));
    finding.rewrite = {LOSS_LIVE,
                       "Write one new snapshot without them. What they changed, for any "
                       "tenant, cannot be told."};
    return finding;
  }

  // The server hashes paths in its own default charset, which the files do not record.
  void ReportDigestMismatch() {
    const bool all_paths_ascii = std::ranges::all_of(source_.tree.GetNodes(), [](const auto& node) {
      return std::ranges::all_of(node.first, [](uint8_t c) { return c < 0x80; });
    });
    Finding& finding = findings_.AddFinding(
        kZooKeeperDigestMismatch, log_name_,
        fmt::format(
            "At zxid {:#x} the tree does not have the digest that was logged.{}", source_.zxid,
            all_paths_ascii ? "" : " A server whose charset is not UTF-8 would explain that."));
    finding.rewrite = {LOSS_LIVE, "Write one new snapshot. Which node differs cannot be told."};
    if (!all_paths_ascii) finding.severity = Severity::kNotice;
  }

  const BaseSnapshot& base_snapshot_;
  TreeSource& source_;
  Findings& findings_;
  int64_t max_zxid_;
  std::shared_ptr<TreeSource> served_;
  std::string log_name_;
  int64_t last_read_zxid_ = 0;
  std::optional<uint64_t> expected_digest_;  // The expected digest of the current tree.
  // Index of a corruption finding not yet shown to be lossless.
  std::optional<size_t> pending_finding_;
  bool skipping_ = false;
  bool has_gap_ = false;
  bool saw_digests_ = false;
};

}  // namespace

BaseSnapshot LoadSnapshot(const std::shared_ptr<const Blob>& decompressed, NumberedFile file) {
  BaseSnapshot base_snapshot{.file = std::move(file), .source = std::make_shared<TreeSource>()};
  if (decompressed) {
    base_snapshot.summary = ParseSnapshot(decompressed->GetBytes(), base_snapshot.source->tree,
                                          [&](size_t count) { decompressed->MarkConsumed(count); });
    base_snapshot.source->files = {decompressed};
  }
  base_snapshot.source->tree.AddBuiltInZnodes();
  base_snapshot.source->zxid = base_snapshot.file.zxid;
  return base_snapshot;
}

std::shared_ptr<const Blob> OpenSnapshot(const SourceDirectory& directory,
                                         const NumberedFile& file) {
  return DecompressBlob(directory.Open(file.name), JoinPath(directory.display_path, file.name));
}

BaseSnapshot LoadSnapshot(const SourceDirectory& directory, const NumberedFile& file) {
  return LoadSnapshot(OpenSnapshot(directory, file), file);
}

bool StartsAtFirstZxid(std::span<const NumberedFile> logs) {
  return !logs.empty() && GetZxidCounter(logs.front().zxid) == 1 &&
         GetZxidEpoch(logs.front().zxid) <= 1;
}

Replay ReplayLogs(const BaseSnapshot& base_snapshot, const SourceDirectory& directory,
                  std::span<const NumberedFile> logs, Findings& findings, int64_t max_zxid) {
  // The first entry after the snapshot may be in a log that starts before it.
  while (logs.size() > 1 && logs[1].zxid <= base_snapshot.file.zxid) logs = logs.subspan(1);
  Replayer replayer(base_snapshot, findings, max_zxid);
  for (const NumberedFile& log : logs) {
    replayer.ReplayFile(log.name, directory.Open(log.name), &log == &logs.back());
  }
  return replayer.Finish();
}

}  // namespace statefsck::zookeeper
