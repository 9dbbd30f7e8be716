// Times every command on every source relative to `check`, and `check` at ten times the store size.

#include "tests/bench/timing.h"
#include "tests/support/hdfs_cluster.h"
#include "tests/support/zookeeper_server.h"

namespace statefsck::test {
namespace {

// Returns the fastest of three runs; a command that takes 0.5 s or more runs once.
Result MeasureFastest(const ArgumentList& command) {
  Result fastest = MeasureCommand(command, 2);
  for (int run = 1; run < 3 && fastest.seconds < 0.5; ++run) {
    const Result next_result = MeasureCommand(command, 2);
    if (next_result.seconds < fastest.seconds) fastest = next_result;
  }
  return fastest;
}

class CommandBenchmark {
 public:
  CommandBenchmark(const std::string& source, const StoreGeneratorOptions& options)
      : source_(source), options_(options) {
    const bool uses_file_system = source == "archive" || source == "hdfs";
    GenerateStore(uses_file_system ? "filesystem" : (source == "live" ? "zookeeper" : source),
                  options, location_);
    if (source == "archive") {
      MeasureCommand({"tar", "-czf", location_ + ".tar.gz", "-C", location_, "."});
      location_ += ".tar.gz";
    } else if (source == "live") {
      location_ = zookeeper_
                      .emplace(ZooKeeperServer::StartOptions{.data_directories = {location_},
                                                             .java_options = {kFullJitOption}})
                      .GetUrl();
    } else if (source == "hdfs") {
      setenv("CLUSTER_JAVA_OPTS", kFullJitOption, 1);
      hdfs_.emplace().LoadStore(location_);
      location_ = hdfs_->GetUrl();
    }
  }

  static ArgumentList GetColumnTitles() {
    return {"Store",  "`check`",       "`json`",       "`html`",  "`junit`", "`prometheus`",
            "`list`", "`list` `json`", "`list` `csv`", "`show`",  "`stats`", "`timeline`",
            "`diff`", "`repair`",      "`prune`",      "`apply`", "`undo`",  "`copy`"};
  }

  ArgumentList MeasureCells() {
    // Warms up the server's JIT compiler, as production load would.
    double warmup_seconds = 0;
    do {
      warmup_seconds += MeasureCommand(BuildCommand({"check"}), 2).seconds;
    } while ((zookeeper_ || hdfs_) && warmup_seconds < (hdfs_ ? 20 : 5));
    const double check_seconds = MeasureFastest(BuildCommand({"check"})).seconds;
    ArgumentList cells = {source_ + (options_.damaged_percent > 0 ? ", damaged" : ""),
                          fmt::format("{:.3g} s", check_seconds)};
    const auto add_ratio_cell = [&](const Result& result) {
      cells.push_back(fmt::format("{:.1f}", result.seconds / check_seconds));
    };
    for (const char* format : {"json", "html", "junit", "prometheus"})
      add_ratio_cell(MeasureFastest(BuildCommand({"check", "--format", format})));
    for (const char* format : {"text", "json", "csv"})
      add_ratio_cell(MeasureFastest(BuildCommand({"list", "--format", format})));
    const bool spark = source_ == "spark";
    add_ratio_cell(
        MeasureFastest(BuildCommand({"show", spark ? OpenLocalDirectory(location_).List().at(0).name
                                                   : "application_1790000000000_0007"})));
    for (const ArgumentList& arguments : {ArgumentList{"stats"}, ArgumentList{"timeline"},
                                          ArgumentList{"diff", location_}, ArgumentList{"repair"}})
      add_ratio_cell(MeasureFastest(BuildCommand(arguments)));
    const ArgumentList prune = {"prune", "--keep", std::to_string(options_.apps / 10 * 9)};
    spark ? void(cells.emplace_back()) : add_ratio_cell(MeasureFastest(BuildCommand(prune)));
    const bool damaged = options_.damaged_percent > 0;
    if (source_ == "archive" || (spark && !damaged)) {
      cells.resize(cells.size() + 2);
    } else {
      MeasureCommand(BuildCommand((damaged ? ArgumentList{"repair"} : prune) +
                                  ArgumentList{"--plan-out", temporary_directory_ / "plan"}),
                     2);
      add_ratio_cell(
          MeasureCommand({STATEFSCK_PROGRAM, "apply", temporary_directory_ / "plan", "--yes",
                          "--max-loss", "live", "--journal", temporary_directory_ / "journal"}));
      add_ratio_cell(
          MeasureCommand({STATEFSCK_PROGRAM, "undo", temporary_directory_ / "journal", "--yes"}));
    }
    damaged ? void(cells.emplace_back())
            : add_ratio_cell(MeasureCommand(BuildCommand({"copy", temporary_directory_ / "copy"})));
    return cells;
  }

 private:
  ArgumentList BuildCommand(const ArgumentList& arguments) const {
    return ArgumentList{STATEFSCK_PROGRAM, arguments[0], location_} +
           ArgumentList(arguments.begin() + 1, arguments.end());
  }

  std::string source_;
  StoreGeneratorOptions options_;
  TemporaryDirectory temporary_directory_;
  std::string location_ = temporary_directory_ / "store";
  std::optional<ZooKeeperServer> zookeeper_;
  std::optional<HdfsCluster> hdfs_;
};

void PrintGrowth(const std::string& workload, const std::string& kind,
                 const StoreGeneratorOptions& small, const StoreGeneratorOptions& large) {
  const auto measure = [&](const StoreGeneratorOptions& options) {
    const TemporaryDirectory directory;
    GenerateStore(kind, options, directory.GetPath());
    return MeasureMedian({STATEFSCK_PROGRAM, "check", directory.GetPath()}, 3);
  };
  const Result small_result = measure(small);
  const Result large_result = measure(large);
  PrintCells({workload, FormatMeasurement(small_result), FormatMeasurement(large_result),
              fmt::format("{:.1f}x, {:.1f}x", large_result.seconds / small_result.seconds,
                          static_cast<double>(large_result.peak_kb) / small_result.peak_kb)});
}

}  // namespace

void PrintCommandTimings(int apps, const ArgumentList& sources) {
  PrintHeading(CommandBenchmark::GetColumnTitles());
  for (const std::string& source : sources) {
    for (const int damaged : {0, 10})
      PrintCells(
          CommandBenchmark(source, {.apps = apps, .damaged_percent = damaged}).MeasureCells());
  }
}

void PrintScalingTable() {
  PrintHeading({"`check` of", "A tenth of it", "All of it", "Growth"});
  PrintGrowth("LevelDB, 1,000,000 apps", "leveldb", {.apps = 100'000}, {.apps = 1'000'000});
  PrintGrowth("ZooKeeper snapshot, 1,000,000 apps", "zookeeper", {.apps = 100'000},
              {.apps = 1'000'000});
  PrintGrowth("FileSystem, one app with 10,000 attempts", "filesystem",
              {.apps = 1, .first_app_attempts = 1000}, {.apps = 1, .first_app_attempts = 10'000});
}

}  // namespace statefsck::test
