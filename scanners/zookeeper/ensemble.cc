#include "scanners/zookeeper/ensemble.h"

#include <fmt/ranges.h>

#include "formats/text.h"
#include "scanners/zookeeper/finding_types.h"
#include "scanners/zookeeper/history.h"

namespace statefsck::zookeeper {
namespace {

Loss GetRepairLoss(const MemberState& server) {
  Loss max_loss = LOSS_NONE;
  for (const Finding& finding : server.findings.GetAll()) {
    if (finding.rewrite && finding.severity != Severity::kNotice)
      max_loss = std::max(max_loss, finding.rewrite->loss);
  }
  return max_loss;
}

// Each member populates /zookeeper/config in memory, so it may be absent on disk.
bool HaveSameContent(const Tree& a, const Tree& b) {
  const auto is_subset = [](const Tree& tree_to_check, const Tree& other) {
    return std::ranges::all_of(tree_to_check.GetNodes(), [&](const auto& item) {
      const Znode* counterpart = other.Find(item.first);
      return IsWithin(item.first, "zookeeper") || item.first.empty() ||
             (counterpart != nullptr && counterpart->data_crc == item.second.data_crc &&
              counterpart->acl == item.second.acl);
    });
  };
  return is_subset(a, b) && is_subset(b, a);
}

void CompareWithLeader(const MemberState& server, const MemberState& leader, Findings& findings) {
  const int64_t zxid = server.salvaged->zxid;
  const std::string& path = server.directory.snapshots.display_path;
  const std::string& leader_path = leader.directory.snapshots.display_path;
  if (zxid != leader.salvaged->zxid) {
    findings
        .AddFinding(kZooKeeperMembersDiffer, path,
                    fmt::format("Is at zxid {:#x}, and {} at {:#x}.", zxid, leader_path,
                                leader.salvaged->zxid))
        .severity = Severity::kNotice;
  } else if (!HaveSameContent(server.salvaged->tree, leader.salvaged->tree)) {
    findings
        .AddFinding(kZooKeeperMembersDiffer, path,
                    fmt::format("Has the zxid of {}, but another tree.", leader_path))
        .rewrite = {LOSS_LIVE, fmt::format("Give every member the tree of {}.", leader_path)};
  }
}

}  // namespace

Ensemble LoadEnsemble(std::span<const DataDirectory> directories) {
  Ensemble ensemble;
  for (const DataDirectory& directory : directories)
    ensemble.servers.push_back(LoadMember(directory));
  std::map<const TreeSource*, ptrdiff_t> matching_member_counts;
  for (const MemberState& server : ensemble.servers) {
    matching_member_counts[server.salvaged.get()] =
        std::ranges::count_if(ensemble.servers, [&](const MemberState& other) {
          return &other != &server && HaveSameContent(server.salvaged->tree, other.salvaged->tree);
        });
  }
  // Order as in leader election, except that members with data loss are last, and the number of
  // members with the same tree breaks a tie.
  std::ranges::stable_sort(ensemble.servers, std::greater(), [&](const MemberState& server) {
    return std::tuple(GetRepairLoss(server) == LOSS_NONE, server.current_epoch,
                      server.salvaged->zxid, matching_member_counts[server.salvaged.get()]);
  });
  return ensemble;
}

Storage Ensemble::ToStorage() const {
  const MemberState& first = servers.front();
  Storage storage{first.salvaged, first.served_tree, first.findings};
  if (first.directory.snapshots.files) {
    storage.history = [directory = first.directory](const RevisionVisitor& visit) {
      WalkHistory(directory, visit);
    };
  }
  if (servers.size() == 1) return storage;
  storage.findings = {};
  const auto startable_count = std::ranges::count_if(
      servers, [](const MemberState& server) { return !server.findings.Has(Severity::kBlocker); });
  for (const MemberState& server : servers) {
    const bool is_recoverable_from_leader =
        GetRepairLoss(first) == LOSS_NONE && server.salvaged->zxid <= first.salvaged->zxid;
    for (Finding finding : server.findings.GetAll()) {
      const bool in_logs = finding.path.starts_with("log.");
      finding.path =
          JoinPath((in_logs ? server.directory.logs : server.directory.snapshots).display_path,
                   finding.path);
      if (2 * startable_count > std::ssize(servers))
        finding.severity = std::min(finding.severity, Severity::kLoss);
      if (finding.rewrite && is_recoverable_from_leader)
        finding.rewrite = {.reason = "Give every member the tree of an intact one."};
      storage.findings.GetAll().push_back(std::move(finding));
    }
    if (&server != &first && GetRepairLoss(server) == LOSS_NONE)
      CompareWithLeader(server, first, storage.findings);
  }
  return storage;
}

// /zookeeper/config lists the members once a snapshot includes it. Otherwise they are inferred from
// session ids, whose top byte is the id of the member that created the session.
std::optional<std::string> Ensemble::DescribeMissingMembers() const {
  if (!IsReplicated()) return std::nullopt;
  std::set<int64_t> member_ids;
  for (const MemberState& server : servers) {
    const Znode* config = server.salvaged->tree.Find("zookeeper/config");
    for (std::string_view lines = config ? config->data.value_or("") : ""; !lines.empty();) {
      std::string_view line = ConsumeUntil(lines, '\n');
      if (Consume(line, "server."))
        member_ids.insert(ParseInteger<int64_t>(ConsumeUntil(line, '=')).value_or(0));
    }
  }
  const bool has_member_list = !member_ids.empty();
  if (!has_member_list) {
    for (const auto& [session, timeout] : GetLeader().tree.sessions) {
      member_ids.insert(static_cast<uint8_t>(session >> 56));
    }
  }
  for (const MemberState& server : servers)
    member_ids.erase(server.directory.ReadMemberId().value_or(-1));
  if (!member_ids.empty())
    return fmt::format("the directory of member {} was not given", fmt::join(member_ids, " and "));
  if (has_member_list || servers.size() >= 3) return std::nullopt;
  return fmt::format("only {} given", servers.size() == 1 ? "one member was" : "two members were");
}

}  // namespace statefsck::zookeeper
