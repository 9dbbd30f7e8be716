#include "scanners/yarn/queues.h"

#include <algorithm>

namespace statefsck::yarn {
namespace {

constexpr std::string_view kMissing = "is gone";
constexpr std::string_view kHasChildren = "now has child queues";

// Returns the nearest configured ancestor queue of `path`, or null.
const Queues::Queue* GetParentQueue(const Queues& queues, std::string_view path) {
  while (path.find('.') != std::string_view::npos) {
    path = path.substr(0, path.rfind('.'));
    if (const auto found = queues.by_path.find(path); found != queues.by_path.end())
      return &found->second;
  }
  return nullptr;
}

// From 3.3 a queue is resolved by its full path or, if unique, its short name. Earlier releases use
// only the short name.
std::string_view FindCapacityFault(const Queues& queues, std::string_view name, Release release) {
  int matches = 0;
  bool parent = false;
  for (const auto& [path, queue] : queues.by_path) {
    const bool by_path = path == name && release >= Release::k3_3;
    if (!by_path && std::string_view(path).substr(path.rfind('.') + 1) != name) continue;
    // A leaf queue shadows a parent queue of the same name.
    if (matches > 0 && parent != queue.parent && release < Release::k3_3) {
      parent = false;
      continue;
    }
    ++matches;
    parent = queue.parent;
  }
  if (matches > 1) return "is now the name of several queues";
  if (matches == 1) return parent ? kHasChildren : "";
  if (release < Release::k3_2) return kMissing;
  if (const Queues::Queue* ancestor = GetParentQueue(queues, name);
      ancestor && release >= Release::k3_3) {
    return ancestor->creates_children ? "" : kMissing;
  }
  const bool may_be_created =
      queues.has_mappings && std::ranges::any_of(queues.by_path, [](const auto& item) {
        return item.second.creates_children;
      });
  return may_be_created ? "" : kMissing;
}

// The Fair Scheduler creates a queue that is missing, and from 3.3 moves what it cannot place to
// root.recovery.
std::string_view FindFairFault(const Queues& queues, std::string_view name, bool has_attempts,
                               Release release) {
  if (release >= Release::k3_3 && has_attempts) return "";
  const std::string path =
      name == "root" || name.starts_with("root.") ? std::string(name) : "root." + std::string(name);
  if (const auto found = queues.by_path.find(path); found != queues.by_path.end()) {
    return found->second.parent ? kHasChildren : "";
  }
  if (!GetParentQueue(queues, path)->parent) return "is below a queue that can have no children";
  return queues.rejects_unknown && release < Release::k3_3 ? kMissing : "";
}

}  // namespace

// An app without attempts is resubmitted, so an invalid queue fails only the app, not the RM.
std::optional<QueueFault> Queues::FindQueueFault(std::string_view name, bool has_attempts,
                                                 Release release) const {
  const std::string_view description = fair ? FindFairFault(*this, name, has_attempts, release)
                                            : FindCapacityFault(*this, name, release);
  if (description.empty()) return std::nullopt;
  const bool fails_fast = release < Release::k3_2 ? fail_fast : capacity_fail_fast;
  return QueueFault{description, has_attempts && (fair || fails_fast)};
}

}  // namespace statefsck::yarn
