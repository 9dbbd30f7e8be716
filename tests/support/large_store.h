#pragma once

#include <cstdint>
#include <string>

#include "scanners/core/source.h"

namespace statefsck::test {

struct StoreGeneratorOptions {
  Backend backend = Backend::kFileSystem;
  int apps = 100'000;
  // If 0, only the oldest 10% of the apps retain their launch context after finishing, as before
  // Hadoop 3. Otherwise all do, padded to about this many bytes.
  int launch_bytes = 0;
  int damaged_percent = 0;     // Percentage of app and attempt records to truncate.
  int first_app_attempts = 0;  // If not 0, the attempt count of the first app.
  uint32_t seed = 1;
};

struct GeneratedApp {
  std::string id;
  int64_t finished;  // 0 for a running app.
};

// Writes a store that a real ResourceManager can load. Records are copied from a fixture, with
// generated ids, users, names, times and variable-length diagnostics.
std::vector<GeneratedApp> WriteLargeStore(const StoreGeneratorOptions& options,
                                          const std::string& directory);

// Writes a Spark Master store whose records differ from the fixture's only in their ids.
void WriteLargeSparkStore(const StoreGeneratorOptions& options, const std::string& directory);

}  // namespace statefsck::test
