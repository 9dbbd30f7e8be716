#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/yarn/records.pb.h"
#include "repair/yarn/repair_context.h"

namespace statefsck::yarn {

// The best version of one record that the store and the backups provide.
template <typename Message>
struct SalvagedRecord {
  Message message;
  // The candidate that `message` equals; nullopt if `message` was reconstructed.
  std::optional<RecordCandidate> intact;
  bool found = false;                // At least part of the record was readable.
  bool is_previous_version = false;  // From a backup, so it is no evidence of what is running now.
};

// The salvaged records of one app.
struct SalvagedApp {
  AppId id;
  SalvagedRecord<pb::App> app;
  std::map<int32_t, SalvagedRecord<pb::Attempt>> attempts;  // Includes attempts known only by name.
  bool launchable = false;                  // The submission is complete and has this app's id.
  bool has_lost_outcome = false;            // The latest record shows an end but has no state.
  bool is_stored = false;                   // A canonical path exists, or the app record is intact.
  std::vector<std::string_view> misplaced;  // Its records at non-canonical paths.
};

SalvagedApp SalvageApp(const RepairContext& context, AppId id);

// Adds the missing attempts whose existence the app record or the other attempts imply.
void AddImpliedAttempts(const RepairContext& context, SalvagedApp& salvaged_app);

}  // namespace statefsck::yarn
