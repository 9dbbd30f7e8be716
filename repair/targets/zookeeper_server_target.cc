#include "repair/targets/zookeeper_server_target.h"

#include <spdlog/spdlog.h>

#include "formats/text.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/jute.h"
#include "repair/core/progress.h"

namespace statefsck {
namespace {

using zookeeper::Status;
using zookeeper::Type;

constexpr size_t kBatchSize = zookeeper::kDefaultMaxBuffer / 2;
constexpr size_t kOperationOverhead = 64;

bool RemovesKnownVersion(const Change* change) {
  return !Exists(change->after()) && change->before().metadata().has_znode_version();
}

zookeeper::Operation MakeOperation(std::string_view path, const Node& current, const Node& after) {
  const Entry expected = ToEntry(path, after);
  const Type write = Exists(current) ? Type::kSetData : Type::kCreate;
  return {Exists(after) ? write : Type::kDelete, path, expected.data, expected.acl,
          current.metadata().znode_version()};
}

bool CrossesFence(const Change& change) {
  return GetParentPath(change.path()).empty() && change.before().type() != change.after().type();
}

}  // namespace

// If creating the lock znode is denied, only the znode version checks detect other writers.
ZooKeeperServerTarget::ZooKeeperServerTarget(const Store& store)
    : server_(store.server), root_(store.address.root()) {
  if (root_.empty()) return;
  const auto create = [this](const std::string& path) {
    const Status status = SubmitOperation({.type = Type::kCreate, .path = path, .ephemeral = true});
    if (status == Status::kDenied) {
      spdlog::warn("not allowed to take the lock /{}", EscapeControlCharacters(path));
    } else if (status != Status::kOk) {
      throw Error("cannot create /{}: {}", path, Describe(status));
    }
    return status == Status::kOk;
  };
  const auto remove = [this](const std::string& path) { SubmitOperation({Type::kDelete, path}); };
  remote_lock_.emplace(*server_, root_, create, remove,
                       "If that run has died, its session ends within 30 s");
}

zookeeper::Status ZooKeeperServerTarget::SubmitOperation(
    const zookeeper::Operation& operation) const {
  return server_->GetSession().Write({&operation, 1}).first;
}

void ZooKeeperServerTarget::SetAcl(const std::string& path, std::string_view acl) const {
  const Status status = SubmitOperation({.type = Type::kSetAcl, .path = path, .acl = acl});
  if (status != Status::kOk) throw Error("cannot set the ACL of /{}: {}", path, Describe(status));
}

void ZooKeeperServerTarget::WriteBatch(std::span<const Change* const> batch) const {
  std::vector<std::string> paths;
  for (const Change* change : batch) paths.push_back(JoinPath(root_, change->path()));
  std::vector<zookeeper::Operation> operations;
  const auto send = [&] {
    return operations.empty() ? std::pair(Status::kOk, size_t{0})
                              : server_->GetSession().Write(operations);
  };
  // Deletions with a known version need no second read: the server checks each version.
  if (std::ranges::all_of(batch, RemovesKnownVersion)) {
    for (size_t i = 0; i < batch.size(); ++i)
      operations.push_back(MakeOperation(paths[i], batch[i]->before(), batch[i]->after()));
    if (send().first == Status::kOk) return;
    operations.clear();
  }
  const std::vector<Node> nodes = server_->ReadNodes(paths);
  for (size_t i = 0; i < batch.size(); ++i) {
    const Node& current = nodes[i];
    const Node& before = batch[i]->before();
    const Node& after = batch[i]->after();
    if (current.fault() != FAULT_NONE)
      throw Error("cannot read /{}: {}", paths[i], current.fault_detail());
    const std::string& acl = after.metadata().znode_acl();
    if (Exists(current) && Exists(before) && !acl.empty() && acl != before.metadata().znode_acl())
      SetAcl(paths[i], acl);
    if (HasSameContent(current, after)) continue;
    if (!HasSameContent(current, before)) throw Error("/{} changed during the run", paths[i]);
    operations.push_back(MakeOperation(paths[i], current, after));
  }
  if (const auto [status, index] = send(); status != Status::kOk)
    throw Error("cannot write /{}: {}", operations[index].path, Describe(status));
}

void ZooKeeperServerTarget::Write(const Journal& journal, const Changes& changes,
                                  const DirectoryChangeList& /*directories*/) {
  const std::string lifted_acl = zookeeper::LiftFence(journal.root_acl());
  const Node root = server_->Read(root_);
  const std::string& root_acl = root.metadata().znode_acl();
  // An interrupted run may have left the fence lifted. An RM that started since has set its own.
  const std::string fence = root_acl == lifted_acl ? journal.root_acl() : root_acl;
  const bool must_lift_fence =
      zookeeper::LiftFence(fence) != fence && std::ranges::any_of(changes, CrossesFence);
  if (must_lift_fence) SetAcl(root_, zookeeper::LiftFence(fence));
  try {
    std::vector<const Change*> batch;
    size_t size = 0;
    ProgressReporter progress_reporter("changes written", changes.size());
    for (const Change& change : changes) {
      const size_t change_size =
          root_.size() + change.path().size() + change.after().ByteSizeLong() + kOperationOverhead;
      if (size + change_size > kBatchSize) {
        progress_reporter.Advance(batch.size());
        WriteBatch(std::exchange(batch, {}));
        size = 0;
      }
      batch.push_back(&change);
      size += change_size;
    }
    progress_reporter.Advance(batch.size());
    WriteBatch(batch);
  } catch (const std::exception& error) {
    if (!must_lift_fence ||
        SubmitOperation({.type = Type::kSetAcl, .path = root_, .acl = fence}) == Status::kOk)
      throw;
    throw Error("{}. The fence on /{} stays lifted until the run is finished", error.what(), root_);
  }
  if (must_lift_fence) SetAcl(root_, fence);
}

}  // namespace statefsck
