// ZooKeeper-specific rules: reply size limits and ACLs.
#include <fmt/ranges.h>

#include <unordered_map>

#include "formats/path.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/jute.h"
#include "scanners/yarn/daemon_identity.h"
#include "scanners/yarn/finding_types.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

// The default reply limit of ZooKeeper clients up to 3.5, which Hadoop used before 3.3.
constexpr int64_t kOldClientLimit = int64_t{4} << 20;

template <typename Location>
void CheckReply(const RuleContext& context, const FindingType& type, const Location& location,
                int64_t size, std::string_view operation) {
  const Settings& settings = context.settings;
  const int64_t limit = settings.GetReplyLimit();
  if (size < limit / 10 * 9) return;
  FindingBuilder builder =
      context.AddFinding(type, location,
                         fmt::format("{} takes {}, and the limit is {}.", operation,
                                     FormatCount(size, "byte"), FormatInteger(limit)));
  if (size <= limit) return builder.SetSeverity(Severity::kNotice);
  builder.SetBlockingReleases(settings.max_buffer || size > kOldClientLimit
                                  ? kEveryRelease
                                  : MakeReleasesSince(Release::k3_3));
}

void CheckSizes(const RuleContext& context) {
  std::unordered_map<std::string_view, int64_t> listings;
  context.store.ForEachRecord([&](const auto& record) {
    if (record.IsLoaded()) {
      CheckReply(context, kZnodeTooLarge, record, record.size + zookeeper::kReplyOverhead,
                 "Reading it");
    }
    // An app would need about 20,000 attempts to reach the listing limit.
    if (record.path_info.kind != Kind::kAttempt || record.path_info.number > 1000) {
      listings[GetParentPath(record.path)] += zookeeper::GetListingEntrySize(record.path);
    }
  });
  for (const auto& [parent, size] : listings) {
    CheckReply(context, kListingTooLarge, parent, size + zookeeper::kReplyOverhead, "Listing it");
  }
}

struct RequiredPermissions {
  int32_t to_start;
  int32_t later;
};

// Each start replaces the root's ACL, which under high availability fences the other RMs out.
RequiredPermissions GetRequiredPermissions(const Record& record) {
  using enum zookeeper::Permission;
  if (record.path.empty()) return {kAdmin, 0};
  if (record.path_info.kind == Kind::kEpoch) return {kRead | kWrite, 0};
  if (record.path_info.kind == Kind::kApp) return {kRead, kWrite | kCreate | kDelete};
  if (IsRecord(record.path_info.kind)) return {kRead, kWrite};
  if (record.path == kTokenRoot) return {0, 0};
  return {record.path == kCaRoot ? 0 : kRead, kCreate | kDelete};
}

void CheckAcls(const RuleContext& context) {
  DaemonIdentity daemon(context.store, context.settings);
  const std::string_view common_acl = daemon.GetCommonAcl();
  if (common_acl.empty()) return;
  if ((daemon.GetPermissions(common_acl).possible & zookeeper::kRead) == 0) {
    context.AddFinding(kAclExcludesDaemon, kAppRoot,
                       "The RM may read none of the store. Check the login in hadoop.zk.auth.");
    return;
  }
  size_t unverified_count = 0;
  std::string_view unverified_path;
  context.store.ForEachRecord([&](const auto& record) {
    if (!record.IsLoaded() || record.acl == nullptr || !context.IsReadByRelease(record.path_info))
      return;
    const auto [assumed, possible] = daemon.GetPermissions(*record.acl);
    const RequiredPermissions required = GetRequiredPermissions(record);
    const int32_t later = record.path_info.kind != Kind::kStray ? required.later : 0;
    if ((~possible & required.to_start) != 0) {
      context.AddFinding(kAclExcludesDaemon, record,
                         "Its ACL denies the RM what it needs to start.");
    } else if ((~possible & later) != 0) {
      context.AddFinding(kAclExcludesDaemon, record, "Its ACL does not let the RM change it.")
          .SetSeverity(Severity::kLoss);
    } else if ((~assumed & (required.to_start | later)) != 0) {
      if (unverified_count++ == 0 || record.path < unverified_path) unverified_path = record.path;
    }
  });
  if (unverified_count > 0) {
    context.AddFinding(kAclUnverified, unverified_path,
                       fmt::format("On {}, the RM needs an identity that it is not known to have.",
                                   FormatCount(unverified_count, "znode")));
  } else if (context.settings.server_masks_acls && zookeeper::IsMasked(common_acl)) {
    context
        .AddFinding(kAclUnverified, "", "The server masks digest ids, so they were not compared.")
        .SetSeverity(Severity::kNotice);
  }
}

void CheckSplitTrees(const RuleContext& context) {
  size_t ignored_record_count = 0;
  context.store.ForEachRecord([&](const Record& record) {
    if (IsRecord(record.path_info.kind) && record.path_info.split > 0 &&
        !context.IsReadByRelease(record.path_info))
      ++ignored_record_count;
  });
  if (ignored_record_count > 0) {
    context.AddFinding(
        kSplitTreeIgnored, kAppRoot,
        fmt::format("The split trees hold {}.", FormatCount(ignored_record_count, "record")));
  }
}

}  // namespace

void CheckZnodes(const RuleContext& context) {
  CheckSizes(context);
  CheckAcls(context);
  CheckSplitTrees(context);
}

}  // namespace statefsck::yarn
