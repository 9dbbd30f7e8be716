#include "repair/core/plan_builder.h"

#include <sys/stat.h>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"
#include "repair/core/plan.h"
#include "scanners/core/error.h"

namespace statefsck {

namespace {

// Keys adjacent in `from` are usually adjacent in `to`, so the hint avoids most lookups.
template <typename Map>
void MoveAll(Map& from, Map& to) {
  for (auto hint = to.end(); !from.empty(); ++hint) {
    const size_t size = to.size();
    hint = to.insert(hint, from.extract(from.begin()));
    if (to.size() == size) throw Error("two parts of the plan both change {}", hint->first);
  }
}

}  // namespace

void PlanBuilder::Put(std::string_view path, std::string data, bool with_sidecar,
                      const LossAssessment& assessment) {
  const Node current = result_.Read(path);
  const NodeType type = store_.GetBackend() == Backend::kZooKeeper ? NODE_ZNODE : NODE_FILE;
  if (current.type() == type && current.fault() == FAULT_NONE && current.has_data() &&
      current.data() == data) {
    const Checksum checksum = VerifySidecar(data, current.sidecar());
    if (checksum == Checksum::kMatches || checksum == Checksum::kUnchecked) return;
  }
  if (current.type() == NODE_DIRECTORY) {
    for (const Child& child : result_.List(path)) {
      MoveToQuarantine(JoinPath(path, child.name), {.reason = "It occupies the path of a record."});
    }
  }
  if (current.type() == NODE_ABSENT) {
    MakeDirectory(GetParentPath(path), {.reason = "Create the directory for a record."});
  }
  Node node = type == NODE_ZNODE ? MakeZnode(path) : Node();
  node.set_type(type);
  if (with_sidecar || current.has_sidecar()) node.set_sidecar(MakeSidecar(data));
  node.set_data(std::move(data));
  AddStep(path, ACTION_PUT, std::move(node), assessment);
}

void PlanBuilder::MakeDirectory(std::string_view path, const LossAssessment& assessment) {
  if (path.empty() || store_.GetBackend() == Backend::kLevelDb) return;
  const NodeType type = store_.GetBackend() == Backend::kZooKeeper ? NODE_ZNODE : NODE_DIRECTORY;
  if (result_.Read(path).type() == type) return;
  MakeDirectory(GetParentPath(path), assessment);
  Node node = type == NODE_ZNODE ? MakeZnode(path) : Node();
  node.set_type(type);
  AddStep(path, ACTION_PUT, std::move(node), assessment);
}

Node PlanBuilder::MakeZnode(std::string_view path) const {
  Node acl_source = result_.Read(path);
  // The root's own ACL may be a fence.
  const std::string_view parent = GetParentPath(path);
  if (!Exists(acl_source) && parent.empty()) {
    const std::vector<Child> siblings = result_.List("");
    if (!siblings.empty())
      acl_source = result_.Read(std::ranges::min(siblings, {}, &Child::name).name);
  }
  if (!Exists(acl_source)) acl_source = result_.Read(parent);
  Node node;
  if (acl_source.metadata().has_znode_acl())
    node.mutable_metadata()->set_znode_acl(acl_source.metadata().znode_acl());
  return node;
}

void PlanBuilder::RewriteStorage(std::string_view file, const LossAssessment& assessment) {
  ++revision_;
  result_.MarkRewritten();
  Step& step = steps_.emplace_back();
  step.set_action(ACTION_REWRITE_STORAGE);
  step.set_path(std::string(file));
  step.set_loss(assessment.loss);
  step.set_reason(assessment.reason);
}

void PlanBuilder::Remove(std::string_view path, const LossAssessment& assessment) {
  RemoveSubtree(path, ACTION_REMOVE, assessment);
}
void PlanBuilder::MoveToQuarantine(std::string_view path, const LossAssessment& assessment) {
  RemoveSubtree(path, ACTION_MOVE, assessment);
}

void PlanBuilder::RemoveSubtree(std::string_view path, Action action,
                                const LossAssessment& assessment) {
  std::vector<Child> children = result_.List(path);
  std::ranges::sort(children, {}, &Child::name);
  for (const Child& child : children) RemoveSubtree(JoinPath(path, child.name), action, assessment);
  if (Exists(result_.Read(path))) AddStep(path, action, Node(), assessment);
}

void PlanBuilder::SetMetadata(std::string_view path, const Metadata& metadata,
                              const LossAssessment& assessment) {
  Node node = result_.Read(path);
  *node.mutable_metadata() = metadata;
  AddStep(path, ACTION_SET_METADATA, std::move(node), assessment);
}

void PlanBuilder::SetOwnerFromRoot(std::string_view path) {
  const Node node = result_.Read(path);
  const Metadata root = result_.Read("").metadata();
  Metadata metadata = node.metadata();
  metadata.set_uid(root.uid());
  // Keep the gid if the group has permissions that others lack; the root's group would gain them.
  if ((metadata.mode() >> 3 & ~metadata.mode() & S_IRWXO) == 0) metadata.set_gid(root.gid());
  metadata.set_mode(metadata.mode() |
                    (node.type() == NODE_DIRECTORY ? S_IRWXU : S_IRUSR | S_IWUSR));
  if (node.has_metadata() && metadata.SerializeAsString() != node.metadata().SerializeAsString()) {
    SetMetadata(path, metadata, {.reason = "Open it to the daemon, like the rest of the store."});
  }
}

void PlanBuilder::AddStep(std::string_view path, Action action, Node result,
                          const LossAssessment& assessment) {
  ++revision_;
  const auto [indexed_step, is_new] = steps_by_path_.try_emplace(std::string(path));
  if (is_new) {
    indexed_step->second = steps_.emplace(steps_.end());
    indexed_step->second->set_path(std::string(path));
    indexed_step->second->set_replaces(ComputeNodeFingerprint(store_.Read(path)));
  } else if (!Exists(result)) {
    // A removal must follow its children's removals; a creation must precede its children's.
    steps_.splice(steps_.end(), steps_, indexed_step->second);
  }
  Step& step = *indexed_step->second;
  if (is_new || action != ACTION_SET_METADATA) step.set_action(action);
  step.set_reason(is_new ? assessment.reason : step.reason() + " " + assessment.reason);
  if (is_new || assessment.loss > step.loss()) {
    step.set_loss(assessment.loss);
    step.set_requested(assessment.requested);
    if (!assessment.alternative.empty()) step.set_alternative(assessment.alternative);
  }
  // New content keeps the metadata that an earlier step chose.
  if (Exists(result) && !result.has_metadata() && step.result().has_metadata()) {
    *result.mutable_metadata() = step.result().metadata();
  }
  *step.mutable_result() = result;
  result_.Set(path, std::move(result));
}

bool PlanBuilder::HasStepWithin(std::string_view root) const {
  const auto descendant = steps_by_path_.lower_bound(std::string(root) + '/');
  return steps_by_path_.contains(root) ||
         (descendant != steps_by_path_.end() && IsWithin(descendant->first, root));
}

void PlanBuilder::MergePart(PlanBuilder& part) {
  revision_ += part.revision_;
  steps_.splice(steps_.end(), part.steps_);
  MoveAll(part.steps_by_path_, steps_by_path_);
  MoveAll(part.result_.GetReplaced(), result_.GetReplaced());
}

void PlanBuilder::MoveStepsTo(Plan& plan) {
  for (Step& step : steps_) *plan.add_steps() = std::move(step);
  steps_.clear();
  steps_by_path_.clear();
}

}  // namespace statefsck
