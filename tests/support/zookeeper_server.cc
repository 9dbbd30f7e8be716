#include "tests/support/zookeeper_server.h"

#include <netinet/in.h>

#include <thread>

#include "scanners/io/file.h"
#include "tests/support/oracle.h"

namespace statefsck::test {
namespace {

bool IsServing(int port) {
  const Descriptor connection(socket(AF_INET, SOCK_STREAM, 0));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  const timeval timeout{.tv_sec = 1};
  setsockopt(*connection, SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout);
  if (connect(*connection, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 ||
      send(*connection, "srvr", 4, MSG_NOSIGNAL) != 4) {
    return false;
  }
  std::string reply(1024, '\0');
  recv(*connection, reply.data(), reply.size(), MSG_WAITALL);
  return reply.find("Mode:") != std::string::npos;
}

}  // namespace

ZooKeeperServer::ZooKeeperServer(StartOptions options) {
  if (options.data_directories.empty()) options.data_directories = {temporary_directory_ / "data"};
  const size_t member_count = options.data_directories.size();
  std::string shared_settings =
      "tickTime=500\ninitLimit=60\nsyncLimit=60\nmaxClientCnxns=0\nmaxSessionTimeout=60000\n"
      "clientPortAddress=127.0.0.1\nadmin.enableServer=false\n";
  shared_settings += options.settings + "\n";
  if (!options.log_directory.empty())
    shared_settings += "dataLogDir=" + options.log_directory + "\n";
  for (size_t i = 0; member_count > 1 && i < member_count; ++i) {
    shared_settings +=
        fmt::format("server.{}=127.0.0.1:{}:{}\n", i + 1, FindFreePort(), FindFreePort());
    WriteFile(options.data_directories[i] + "/myid", std::to_string(i + 1));
  }
  std::vector<int> ports;
  for (size_t i = 0; i < member_count; ++i) {
    ports.push_back(FindFreePort());
    hosts_.push_back(fmt::format("127.0.0.1:{}", ports[i]));
    const std::string config = temporary_directory_ / fmt::format("{}.cfg", i);
    WriteFile(config, fmt::format("{}dataDir={}\nclientPort={}\n", shared_settings,
                                  options.data_directories[i], ports[i]));
    const ArgumentList redirect_output = {"sh", "-c", R"(exec "$@" >"$0" 2>&1)", config + ".log"};
    const ArgumentList java = {GetServerPath("zookeeper-" + options.version),
                               "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                               "-Dzookeeper.preAllocSize=64", "-Dzookeeper.forceSync=no"};
    members_.push_back(std::make_unique<Daemon>(
        redirect_output + java + options.java_options +
        ArgumentList{"org.apache.zookeeper.server.quorum.QuorumPeerMain", config}));
  }
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  for (size_t i = 0; i < member_count; ++i) {
    while (!IsServing(ports[i])) {
      if (!members_[i]->IsRunning() || std::chrono::steady_clock::now() > deadline) {
        const std::string log = ReadFile(temporary_directory_ / fmt::format("{}.cfg.log", i));
        throw Error("ZooKeeper did not start:\n{}",
                    log.substr(log.size() - std::min<size_t>(log.size(), 2000)));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(50));
    }
  }
}

const ZooKeeperServer& GetSharedZooKeeper() {
  static const ZooKeeperServer server({});
  return server;
}

}  // namespace statefsck::test
