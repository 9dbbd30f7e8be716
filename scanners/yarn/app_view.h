#pragma once

#include <boost/container/small_vector.hpp>

#include "scanners/core/finding.h"
#include "scanners/yarn/inventory.h"

namespace statefsck::yarn {

enum class AppRunState : uint8_t { kRunning, kWaiting, kFinished, kUnknown };

// One app as the RM would load it: one app record, and one record per attempt.
struct AppView {
  explicit AppView(const AppRecordGroup& group);

  const Attempt* GetLastAttempt() const { return attempts.empty() ? nullptr : attempts.back(); }
  AppRunState GetRunState() const;
  AppLabel BuildLabel() const;

  AppId id;
  const App* app = nullptr;  // May be damaged. Null if the RM finds none.
  boost::container::small_vector<const Attempt*, 4> attempts;  // May be damaged. Sorted by number.
};

// Returns the attempt number that the RM uses: from the decoded id, or else from the path.
int32_t GetAttemptNumber(const Attempt& attempt);

// Returns the lowest attempt number that must be stored. Newer releases delete attempts older than
// the app's failure window, and a final app record no longer shows whether it had a window.
int32_t GetFirstExpectedAttempt(int32_t lowest_stored, bool is_active_without_window,
                                Releases releases);

}  // namespace statefsck::yarn
