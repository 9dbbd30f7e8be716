#pragma once

#include "tests/support/files.h"
#include "tests/support/large_store.h"
#include "tests/support/process.h"

namespace statefsck::test {

// Enables the optimizing JIT compiler; the tests disable it so that servers start faster.
inline constexpr const char* kFullJitOption = "-XX:TieredStopAtLevel=4";

// Returns this executable's path. Stores are generated in a child, to keep peak RSS accurate.
std::string GetExecutablePath();

// `kind` is a backend or "spark".
void GenerateStore(const std::string& kind, StoreGeneratorOptions options,
                   const std::string& directory);
// The child side of GenerateStore. `arguments` are those after "generate".
void GenerateStoreInProcess(const ArgumentList& arguments);

// Throws if the exit code exceeds `max_exit_code`. Discards stdout.
Result MeasureCommand(const ArgumentList& command, int max_exit_code = 0,
                      const ArgumentList& environment = {});
// Returns the run with the median time, after one warm-up run.
Result MeasureMedian(const ArgumentList& command, int run_count, int max_exit_code = 0);

// Formats the time and peak RSS, such as "0.27 s, 93 MB".
std::string FormatMeasurement(const Result& result);
void PrintCells(const ArgumentList& cells);
void PrintHeading(const ArgumentList& cells);

// Each function prints one or more table rows, using `directory` for its files.
using BenchmarkList = std::vector<std::pair<std::string, void (*)(const std::string& directory)>>;
const BenchmarkList& ListPeerBenchmarks();
void ReadEveryFile(const std::string& directory);

void PrintScalingTable();
void PrintCommandTimings(int apps, const ArgumentList& sources);

}  // namespace statefsck::test
