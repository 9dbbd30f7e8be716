// Generates large stores, and times statefsck and its peers on each in turn, as whole processes.
//
//   statefsck_bench [ROW...]                 filesystem leveldb snapshot live prune live-prune
//                                            small hdfs scale
//   statefsck_bench sweep APPS [SOURCE...]   filesystem leveldb zookeeper archive live spark hdfs
//   statefsck_bench generate KIND APPS DIR   only write a store: a backend's, or "spark"
//
// $STATEFSCK_SEED chooses other stores.
#include "tests/bench/timing.h"

namespace statefsck::test {
namespace {

void Run(const ArgumentList& arguments) {
  const std::string subcommand = arguments.empty() ? "" : arguments[0];
  if (subcommand == "read") return ReadEveryFile(arguments.at(1));
  if (subcommand == "generate")
    return GenerateStoreInProcess({arguments.begin() + 1, arguments.end()});
  if (subcommand == "sweep") {
    const ArgumentList default_sources = {"filesystem", "leveldb", "zookeeper",
                                          "archive",    "live",    "spark"};
    return PrintCommandTimings(std::stoi(arguments.at(1)),
                               arguments.size() > 2
                                   ? ArgumentList(arguments.begin() + 2, arguments.end())
                                   : default_sources);
  }
  const auto is_requested = [&](const std::string& name) {
    return arguments.empty() || std::ranges::count(arguments, name) > 0;
  };
  PrintHeading({"Work", "statefsck", "Peer", "Peer's figure", "Ratio"});
  for (const auto& [name, measure] : ListPeerBenchmarks()) {
    if (is_requested(name)) measure(TemporaryDirectory().GetPath());
  }
  if (is_requested("scale")) PrintScalingTable();
}

}  // namespace
}  // namespace statefsck::test

int main(int argc, char** argv) {
  try {
    statefsck::test::Run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
