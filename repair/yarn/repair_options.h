#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "formats/yarn/ids.h"
#include "scanners/discovery/store.h"

namespace statefsck::yarn {

// The operator's options for a repair.
struct RepairOptions {
  std::vector<Store> backups;  // In order of preference.
  bool rebuild = true;         // If false, a damaged app with no intact copy is removed.
  std::set<AppId> kill;
  std::map<AppId, std::string> queues;
};

}  // namespace statefsck::yarn
