#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/yarn/release.h"

namespace statefsck::yarn {

// The result of recovering a non-final app whose queue is unusable.
struct QueueFault {
  std::string_view description;  // For example "is gone".
  bool is_blocker = false;       // The RM stops. Otherwise the app is killed or failed.
};

// The scheduler's queues, as configured.
struct Queues {
  struct Queue {
    bool parent = false;
    bool creates_children = false;
  };

  std::optional<QueueFault> FindQueueFault(std::string_view name, bool has_attempts,
                                           Release release) const;

  bool fair = false;
  std::map<std::string, Queue, std::less<>> by_path;  // Keyed by full path, e.g. "root.etl".
  bool fail_fast = false;                             // yarn.resourcemanager.fail-fast.
  bool capacity_fail_fast = false;
  bool has_mappings = false;     // Capacity: mapping rules may reassign a user's app.
  bool rejects_unknown = false;  // Fair: the placement policy creates no queue and has no default.
};

}  // namespace statefsck::yarn
