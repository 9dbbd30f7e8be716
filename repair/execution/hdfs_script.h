#pragma once

#include <string>

#include "scanners/discovery/store.h"

namespace statefsck {

// Writes `plan`, for a store on HDFS, to the new `directory` as `repair.sh`, `undo.sh` and their
// payload files. Returns the quarantine path that the scripts use.
std::string WriteHdfsScript(const Store& store, const Plan& plan, const std::string& directory);

}  // namespace statefsck
