#pragma once

#include <optional>
#include <string>

#include "repair/yarn/app_salvage.h"

namespace statefsck::yarn {

// The state that repair assigns to a damaged app.
struct AppResolution {
  std::optional<pb::App::State> state;  // nullopt if the app stays non-final.
  bool closed_by_repair = false;        // Repair chose `state`; the app did not reach it.
  LossAssessment assessment;            // Its reason is also added to the app's diagnostics.
};

// Never fabricates an outcome, and never schedules an app that may already have run.
AppResolution ResolveApp(const RepairContext& context, const SalvagedApp& salvaged_app);

}  // namespace statefsck::yarn
