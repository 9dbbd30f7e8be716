#include "tests/support/oracle.h"

#include <unistd.h>

#include "tests/support/zookeeper_server.h"

namespace statefsck::test {

std::string GetServerPath(const std::string& name) {
  const char* override_directory = getenv("STATEFSCK_SERVERS");
  std::string path =
      JoinPath(override_directory != nullptr ? override_directory : STATEFSCK_SERVERS, name);
  if (access(path.c_str(), X_OK) != 0)
    throw Error("{} is missing; run tests/conformance/install.sh", path);
  return path;
}

std::string GetHadoopRelease(const TemporaryStore& store) {
  return store.GetManifest().at("hadoop");
}

ArgumentList GetOracleArguments(const TemporaryStore& store) {
  const std::string backend(ToString(store.GetBackend()));
  std::string_view remainder = store.GetLocation();
  if (!Consume(remainder, "zk://")) return {backend, store.GetLocation()};
  const std::string hosts(ConsumeUntil(remainder, '/'));
  return {backend, hosts,
          "yarn.resourcemanager.zk-state-store.parent-path=/" + std::string(remainder)};
}

Json EvaluateWithOracle(const TemporaryStore& store, HadoopSettings settings, std::string release) {
  static std::map<std::string, std::unique_ptr<Daemon>> oracles;
  if (release.empty()) release = GetHadoopRelease(store);
  std::unique_ptr<Daemon>& oracle = oracles[release];
  if (!oracle)
    oracle = std::make_unique<Daemon>(ArgumentList{GetServerPath("hadoop-" + release), "evaluate"});
  const ArgumentList arguments = GetOracleArguments(store);
  const bool live = arguments.size() > 2;
  if (live) {
    std::string_view setting = arguments[2];
    const std::string name(ConsumeUntil(setting, '='));
    settings[name] = setting;
  }
  Json verdict = oracle->SendRequest(
      {{"backend", arguments[0]}, {live ? "connect" : "path", arguments[1]}, {"conf", settings}});
  if (verdict.contains("oracle_error")) throw Error("the oracle failed: {}", verdict.dump());
  return verdict;
}

Json EvaluateCopyWithOracle(const TemporaryStore& store, const HadoopSettings& settings) {
  if (!store.GetLocation().starts_with("zk://")) return EvaluateWithOracle(store, settings);
  TemporaryStore copy(store.GetFixture());
  copy.CopyToServer(store, GetSharedZooKeeper().GetHosts());
  return EvaluateWithOracle(copy, settings);
}

const Json& GetOriginalVerdict(const std::string& fixture) {
  static std::map<std::string, Json> verdicts;
  if (!verdicts.contains(fixture)) verdicts[fixture] = EvaluateWithOracle(TemporaryStore(fixture));
  return verdicts[fixture];
}

std::string GetMasterLauncher(const SparkStore& store) {
  return GetServerPath("spark-" + store.GetManifest().at("spark").get<std::string>());
}

Json EvaluateMaster(const SparkStore& store, const Json& settings) {
  static std::map<std::string, std::unique_ptr<Daemon>> oracles;
  std::unique_ptr<Daemon>& oracle = oracles[GetMasterLauncher(store)];
  if (!oracle)
    oracle = std::make_unique<Daemon>(ArgumentList{GetMasterLauncher(store), "evaluate"});
  Json request = {{"mode", "filesystem"}, {"path", store.GetFilePath("")}, {"conf", settings}};
  if (store.GetBackend() == Backend::kZooKeeper) {
    SparkStore copy(store.GetFixture());
    copy.CopyToServer(store, GetSharedZooKeeper().GetHosts());
    request = {{"mode", "zookeeper"},
               {"connect", GetSharedZooKeeper().GetHosts()},
               {"dir", "/" + copy.Open().address.root()}};
  }
  Json verdict = oracle->SendRequest(request);
  if (verdict.contains("oracle_error")) throw Error("the oracle failed: {}", verdict.dump());
  return verdict;
}

std::multiset<std::string> GetRecoveredIds(const Json& verdict) {
  std::multiset<std::string> ids;
  for (const Json& kind : verdict.at("recovered")) {
    for (const Json& id : kind) ids.insert(id.get<std::string>());
  }
  return ids;
}

}  // namespace statefsck::test
