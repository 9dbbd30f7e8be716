#include "tests/bench/timing.h"

#include <fmt/ranges.h>
#include <unistd.h>

#include <filesystem>

#include "scanners/core/error.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {

std::string GetExecutablePath() { return std::filesystem::canonical("/proc/self/exe"); }

void GenerateStore(const std::string& kind, StoreGeneratorOptions options,
                   const std::string& directory) {
  MeasureCommand({GetExecutablePath(), "generate", kind, std::to_string(options.apps), directory,
                  std::to_string(options.launch_bytes), std::to_string(options.damaged_percent),
                  std::to_string(options.first_app_attempts)});
  // At startup the server rewrites the snapshot, with each znode's children in its native order.
  if (kind == "zookeeper")
    const ZooKeeperServer server({.data_directories = {directory}, .java_options = {"-Xmx8g"}});
  sync();
}

void GenerateStoreInProcess(const ArgumentList& arguments) {
  const auto parse_number = [&](size_t i) {
    return i < arguments.size() ? std::stoi(arguments[i]) : 0;
  };
  StoreGeneratorOptions options{
      .apps = parse_number(1),
      .launch_bytes = parse_number(3),
      .damaged_percent = parse_number(4),
      .first_app_attempts = parse_number(5),
      .seed = static_cast<uint32_t>(GetEnvironmentNumber("STATEFSCK_SEED", 1))};
  if (arguments.at(0) == "spark") return WriteLargeSparkStore(options, arguments.at(2));
  while (ToString(options.backend) != arguments[0])
    options.backend = static_cast<Backend>(static_cast<int>(options.backend) + 1);
  WriteLargeStore(options, arguments.at(2));
}

Result MeasureCommand(const ArgumentList& command, int max_exit_code,
                      const ArgumentList& environment) {
  Result result =
      RunProgram(ArgumentList{"sh", "-c", R"(exec "$@" >/dev/null)", "sh"} + command, environment);
  if (result.exit_code > max_exit_code)
    throw Error("{} exited {}: {}", fmt::join(command, " "), result.exit_code, result.err);
  return result;
}

Result MeasureMedian(const ArgumentList& command, int run_count, int max_exit_code) {
  MeasureCommand(command, max_exit_code);
  std::vector<Result> results;
  while (std::ssize(results) < run_count) results.push_back(MeasureCommand(command, max_exit_code));
  std::ranges::sort(results, {}, &Result::seconds);
  return results[results.size() / 2];
}

std::string FormatMeasurement(const Result& result) {
  return fmt::format("{:.{}f} s, {} MB", result.seconds, result.seconds < 0.1 ? 3 : 2,
                     result.peak_kb / 1000);
}

void PrintCells(const ArgumentList& cells) {
  fmt::print("| {} |\n", fmt::join(cells, " | "));
  std::fflush(stdout);
}

void PrintHeading(const ArgumentList& cells) {
  fmt::print("\n");
  PrintCells(cells);
  PrintCells(ArgumentList(cells.size(), "---"));
}

}  // namespace statefsck::test
