#pragma once

#include <map>
#include <set>
#include <string>

#include "tests/support/spark_store.h"

namespace statefsck::test {

using HadoopSettings = std::map<std::string, std::string>;

// Returns the path of the launcher `name` that `install.sh` wrote to the servers directory.
std::string GetServerPath(const std::string& name);

// Returns the Hadoop release that wrote the fixture, such as "3.5.0".
std::string GetHadoopRelease(const TemporaryStore& store);

// Returns the oracle arguments that select `store`: backend, path or connect string, and settings.
ArgumentList GetOracleArguments(const TemporaryStore& store);

// Returns the state that a real ResourceManager recovers. It runs on a copy, except for a store on
// a live ZooKeeper. The process reuses one JVM per release.
Json EvaluateWithOracle(const TemporaryStore& store, HadoopSettings settings = {},
                        std::string release = "");

// Like EvaluateWithOracle, but also copies a live store first.
Json EvaluateCopyWithOracle(const TemporaryStore& store, const HadoopSettings& settings = {});
// Returns the oracle's verdict for the unmodified `fixture`.
const Json& GetOriginalVerdict(const std::string& fixture);

// Returns the launcher of the Spark release that wrote the fixture.
std::string GetMasterLauncher(const SparkStore& store);
// Returns the state that a real Master recovers from a copy of `store`.
Json EvaluateMaster(const SparkStore& store, const Json& settings = Json::object());
std::multiset<std::string> GetRecoveredIds(const Json& verdict);

}  // namespace statefsck::test
