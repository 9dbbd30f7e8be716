#pragma once

#include "repair/core/change.h"

namespace statefsck {

// The daemon-specific safety checks around a write. One instance serves one command.
class WriteGuard {
 public:
  virtual ~WriteGuard() = default;

  // Throws a WriteRefusedError if the daemon is or may be running. A normal return is no guarantee:
  // a daemon may be undetectable during recovery.
  virtual void RequireDaemonStopped(const Store& store) const = 0;

  // Records the state that a start of the daemon would change.
  virtual void RecordState(const Source& /*store*/) {}
  // Describes the evidence that the daemon has started since RecordState(), or returns nullopt.
  // `applied` are the changes that were written since; it is null before the first write.
  virtual std::optional<std::string> DetectDaemonStart(const Source& /*store*/,
                                                       const Changes* /*applied*/) const {
    return std::nullopt;
  }

  // Adapts the `changes` of an earlier run to what the daemon may safely have written since.
  // Returns whether it dropped one.
  virtual bool AdjustChanges(const Source& /*store*/, Changes& /*changes*/) const { return false; }
};

}  // namespace statefsck
