// Repairs valid entries that the RM cannot access.
#include <fmt/format.h>

#include "repair/yarn/repair_context.h"
#include "scanners/yarn/daemon_identity.h"

namespace statefsck::yarn {

void RepairAccess(const RepairContext& context, DaemonIdentity& daemon, std::string_view path) {
  const Node node = context.plan_builder.GetResult().Read(path);
  if (node.type() != NODE_ZNODE) return context.plan_builder.SetOwnerFromRoot(path);
  const DaemonIdentity::Permissions common_permissions =
      daemon.GetPermissions(daemon.GetCommonAcl());
  if ((common_permissions.possible & zookeeper::kRead) == 0) return;
  Metadata metadata = node.metadata();
  metadata.set_znode_acl(daemon.AddDaemonEntries(metadata.znode_acl()));
  if (node.has_metadata() && metadata.znode_acl() != node.metadata().znode_acl())
    context.plan_builder.SetMetadata(path, metadata,
                                     {.reason = "Add the RM's identity to its ACL."});
}

// The RM would evict these itself, oldest first, if it could list `parent`.
void RepairOversizedListing(const RepairContext& context, std::string_view parent) {
  std::vector<std::pair<int64_t, std::string_view>> removable_records;
  for (const App* app : context.GetInventory().apps) {
    if (app->IsEnded()) removable_records.emplace_back(app->finished, app->path);
  }
  for (const Token* token : context.GetInventory().tokens) {
    if (token->is_complete && token->expires <= context.settings.now)
      removable_records.emplace_back(token->expires, token->path);
  }
  std::ranges::sort(removable_records);
  int64_t size = zookeeper::kReplyOverhead;
  for (const Child& child : context.plan_builder.GetResult().List(parent))
    size += zookeeper::GetListingEntrySize(child.name);
  for (const auto& [time, path] : removable_records) {
    if (size <= context.settings.GetReplyLimit() / 10 * 8) return;
    if (GetParentPath(path) != parent) continue;
    context.plan_builder.Remove(
        path,
        {LOSS_HISTORY, "It is among the oldest that have ended, and the RM cannot list them all."});
    size -= zookeeper::GetListingEntrySize(path);
  }
}

}  // namespace statefsck::yarn
