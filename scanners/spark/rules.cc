// The Master decodes every record, waits for each record's process, and deletes by id the records
// of those that do not respond. An exception in any step stalls recovery permanently.
#include "scanners/spark/rules.h"

#include <fmt/ranges.h>

#include "formats/text.h"
#include "scanners/core/finding_types.h"
#include "scanners/spark/finding_types.h"
#include "scanners/spark/layout.h"

namespace statefsck::spark {
namespace {

// Returns the releases that accept the most intact records. Damaged records only break ties.
Releases InferReleases(const Inventory& inventory) {
  std::array<std::pair<size_t, size_t>, kReleaseCount> votes{};
  for (const RecordSummary& summary : inventory) {
    for (size_t i = 0; i < kReleaseCount; ++i) {
      if (summary.record.writers.releases[i])
        ++(summary.IsReadAndIntact() ? votes.at(i).first : votes.at(i).second);
    }
  }
  const auto max_votes = std::ranges::max(votes);
  const auto is_intact = [](const RecordSummary& summary) { return summary.IsReadAndIntact(); };
  if (max_votes.first == 0 && std::ranges::any_of(inventory, is_intact)) return {};
  Releases releases;
  for (size_t i = 0; i < kReleaseCount; ++i) releases[i] = votes.at(i) == max_votes;
  return releases;
}

Codec InferCodec(const Inventory& inventory) {
  std::array<size_t, kCodecNames.size()> votes{};
  for (const RecordSummary& summary : inventory) {
    if (summary.IsReadAndIntact()) ++votes.at(static_cast<size_t>(summary.record.codec));
  }
  return static_cast<Codec>(std::ranges::max_element(votes) - votes.begin());
}

class RecordRules {
 public:
  RecordRules(const Source& store, const Settings& settings, CheckResult& result)
      : store_(store), settings_(settings), result_(result) {}

  void Check(const RecordSummary& summary) {
    const Record& record = summary.record;
    if (!summary.WasRead() || record.decode_error == DecodeError::kLimitExceeded)
      return CheckUnreadableRecord(summary);
    if (summary.forbidden)
      AddFinding(kEntryForbidden, summary, "Its owner and mode shut the Master out.",
                 !SkipsCorruptRecord());
    if (summary.has_children && IsOnZooKeeper())
      AddFinding(kSparkNodeHasChildren, summary, "Has children.", true);
    if (record.decode_error != DecodeError::kNone) {
      return AddFinding(kSparkRecordCorrupt, summary, DescribeDamage(summary),
                        record.decode_error == DecodeError::kOversizedArray || StopsOnCorrupt());
    }
    if (record.codec != result_.codec) {
      return AddFinding(kSparkCodecMismatch, summary,
                        fmt::format("Its codec is {}, and the Master's is {}.",
                                    ToString(record.codec), ToString(result_.codec)),
                        StopsOnCorrupt());
    }
    if (result_.releases.none() || (record.writers.releases.none() && settings_.version.empty())) {
      result_.findings.AddFinding(
          kSparkReleaseUnknown, summary.path,
          settings_.version.empty()
              ? "Its class versions are those of no known release."
              : fmt::format("Cannot be evaluated for Spark {}.", settings_.version));
    } else if ((record.writers.releases & result_.releases).none()) {
      AddFinding(kSparkReleaseMismatch, summary,
                 fmt::format("Was written by Spark {}.", ToString(record.writers.releases)),
                 StopsOnCorrupt());
    } else if (record.kind != summary.kind) {
      AddFinding(kSparkWrongClass, summary, DescribeDamage(summary), true);
    } else if (!record.missing_field.empty()) {
      AddFinding(kSparkFieldNull, summary, DescribeDamage(summary), StopsOnNullField(summary));
    } else {
      CheckName(summary);
    }
  }

 private:
  bool IsOnZooKeeper() const { return store_.GetBackend() == Backend::kZooKeeper; }
  bool SkipsCorruptRecord() const { return result_.releases == MakeReleaseSet(Release::k4_3); }
  bool StopsOnCorrupt() const { return !IsOnZooKeeper() && !SkipsCorruptRecord(); }

  // The Master dereferences some fields during deserialization, and others during recovery.
  bool StopsOnNullField(const RecordSummary& summary) const {
    const std::string_view field = summary.record.missing_field;
    if (field == "id") return IsOnZooKeeper();
    if (field.ends_with("RpcAddress.host") || field.ends_with("Address.name") ||
        field.ends_with(".rpcAddress"))
      return true;
    if (field == "desc") return summary.kind == Kind::kDriver || StopsOnCorrupt();
    return StopsOnCorrupt() &&
           ((field.starts_with("scala.") && field != "scala.Some.value") ||
            field.ends_with(".defaultProfile") || field.ends_with(".executorResources") ||
            field.ends_with(".initialExecutorLimit"));
  }

  void AddFinding(const FindingType& type, const RecordSummary& summary, const std::string& message,
                  bool is_blocker) {
    const bool kind_matches = summary.record.kind == summary.kind;
    result_.findings
        .AddFinding(type, summary.path,
                    (kind_matches ? DescribeRecordIdentity(summary.record) : "") + message)
        .severity = is_blocker ? Severity::kBlocker : Severity::kLoss;
  }

  void CheckUnreadableRecord(const RecordSummary& summary) {
    if (summary.record.decode_error == DecodeError::kLimitExceeded) {
      result_.findings.AddFinding(kEntryTooLarge, summary.path, DescribeDamage(summary));
    } else {
      AddUnreadableFinding(summary.path, summary.fault, summary.fault_detail, result_.findings);
    }
  }

  // The second deletion of one id fails, but an app is deleted only once.
  void CheckName(const RecordSummary& summary) {
    const std::string canonical_path = GetCanonicalPath(store_, summary.record);
    if (canonical_path == summary.path) return;
    const RecordSummary* original = FindRecordSummary(result_.inventory, canonical_path);
    const bool is_copy = original != nullptr && original->IsReadAndIntact();
    AddFinding(kSparkRecordMisnamed, summary,
               fmt::format("{} {}.", is_copy ? "Is a copy of" : "Holds the record of",
                           TruncateUtf8(summary.record.id, 200)),
               IsOnZooKeeper() && (!is_copy || summary.kind != Kind::kApp));
  }

  const Source& store_;
  const Settings& settings_;
  CheckResult& result_;
};

// The child that sorts first is the leader. The sort key is the text after "latch-", or else the
// entire name. Each new latch has a higher ten-digit sequence number.
void CheckElection(const Source& store, Findings& findings) {
  const ChildList children = store.ListChildren(kElectionNode);
  if (!children)
    return AddUnreadableFinding(kElectionNode, children.error().fault, children.error().detail,
                                findings);
  for (const Child& child : *children) {
    const std::string path = JoinPath(kElectionNode, child.name);
    const Node node = store.ReadNode(path);
    if (node.fault() != FAULT_NONE) {
      AddUnreadableFinding(path, node.fault(), node.fault_detail(), findings);
      continue;
    }
    if (!Exists(node) || node.metadata().ephemeral()) continue;
    if (path == kCopyGuard) findings.AddFinding(kCopyUnfinished, path, "Marks half a copy.");
    std::string_view key = child.name;
    if (const size_t at = key.rfind("latch-"); at != std::string_view::npos)
      key = key.substr(at + 6);
    const bool wins_election =
        key < "0000000000" || (key.size() == 10 && ParseInteger<uint32_t>(key));
    findings
        .AddFinding(kSparkElectionStray, path,
                    wins_election ? "Is persistent, and wins the election."
                                  : "Is persistent, but sorts last.")
        .severity = wins_election ? Severity::kBlocker : Severity::kNotice;
  }
}

}  // namespace

CheckResult CheckState(const Source& store, const Settings& settings) {
  return CheckState(store, Scan(store), settings);
}

CheckResult CheckState(const Source& store, Inventory inventory, const Settings& settings) {
  CheckResult result{.inventory = std::move(inventory)};
  if (settings.version.empty()) {
    result.releases = InferReleases(result.inventory);
  } else if (const std::optional<Release> release = ParseRelease(settings.version)) {
    result.releases = MakeReleaseSet(*release);
  }
  const bool on_zookeeper = store.GetBackend() == Backend::kZooKeeper;
  const bool has_codecs =
      (result.releases >> static_cast<size_t>(Release::k4_0)).any() || result.releases.none();
  if (!on_zookeeper && has_codecs)
    result.codec = settings.codec.value_or(InferCodec(result.inventory));
  store.Inspect(result.findings);
  RecordRules rules(store, settings, result);
  for (const RecordSummary& summary : result.inventory) rules.Check(summary);
  if (on_zookeeper) CheckElection(store, result.findings);
  result.findings.Sort();
  return result;
}

std::string DescribeContents(const CheckResult& check_result) {
  std::vector<std::string> parts;
  for (const Kind kind : {Kind::kApp, Kind::kDriver, Kind::kWorker}) {
    parts.push_back(FormatCount(
        std::ranges::count(check_result.inventory, kind, &RecordSummary::kind), ToString(kind)));
  }
  if (check_result.codec != Codec::kNone)
    parts.push_back(fmt::format("with codec {}", ToString(check_result.codec)));
  return fmt::format("{}", fmt::join(parts, ", "));
}

}  // namespace statefsck::spark
