#pragma once

#include <list>
#include <map>
#include <string>
#include <string_view>

#include "formats/plan/plan.pb.h"
#include "scanners/sources/overlay.h"

namespace statefsck {

// The reason for a step, and the data loss that it causes.
struct LossAssessment {
  Loss loss = LOSS_NONE;
  std::string reason;
  bool requested = false;
  std::string alternative;  // An option of `repair` that would avoid the loss.
};

// Accumulates the steps of a plan in an overlay on `store`. Each path gets at most one step, and a
// call that would change nothing adds none.
class PlanBuilder {
 public:
  explicit PlanBuilder(const Source& store) : store_(store), result_(store) {}

  const Source& GetOriginal() const { return store_; }
  // The store with the current steps applied.
  const OverlaySource& GetResult() const { return result_; }

  // Creates missing parents. If `path` is a directory, its children are quarantined.
  void Put(std::string_view path, std::string data, bool with_sidecar,
           const LossAssessment& assessment);
  void MakeDirectory(std::string_view path, const LossAssessment& assessment);
  // Both are recursive.
  void Remove(std::string_view path, const LossAssessment& assessment);
  void MoveToQuarantine(std::string_view path, const LossAssessment& assessment);
  void SetMetadata(std::string_view path, const Metadata& metadata,
                   const LossAssessment& assessment);
  // Sets the owner of `path` to that of the store root, which is assumed to be the daemon's user.
  void SetOwnerFromRoot(std::string_view path);
  // Adds a step that rewrites the storage files from the entries that the source salvaged.
  void RewriteStorage(std::string_view file, const LossAssessment& assessment);

  // Increases with every call that adds or modifies a step.
  size_t GetRevision() const { return revision_; }

  // `root` must not be the store root.
  bool HasStepWithin(std::string_view root) const;
  // Moves the steps of `part`, a builder for the same store. No path may have a step in both.
  void MergePart(PlanBuilder& part);
  // Afterwards, only GetResult() is valid.
  void MoveStepsTo(Plan& plan);

 private:
  void RemoveSubtree(std::string_view path, Action action, const LossAssessment& assessment);
  // An existing znode keeps its ACL; a new one gets its parent's or, below the root, a sibling's.
  Node MakeZnode(std::string_view path) const;
  void AddStep(std::string_view path, Action action, Node result, const LossAssessment& assessment);

  const Source& store_;
  OverlaySource result_;
  std::list<Step> steps_;
  std::map<std::string, std::list<Step>::iterator, std::less<>> steps_by_path_;
  size_t revision_ = 0;
};

}  // namespace statefsck
