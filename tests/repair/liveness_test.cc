// The probe of a ResourceManager's web address.
#include <gmock/gmock.h>
#include <netinet/in.h>

#include "scanners/io/connection.h"
#include "tests/support/proxy.h"
#include "tests/support/temporary_store.h"

namespace statefsck::test {
namespace {

using testing::HasSubstr;

class LivenessTest : public testing::Test {
 protected:
  Result RunPrune(const std::map<std::string, std::string>& settings,
                  const ArgumentList& options = {}) const {
    WriteSiteXml(store_.GetTemporaryDirectory() / "conf/yarn-site.xml", settings);
    return store_.Run("prune", store_.GetApplyOptions() + options +
                                   ArgumentList{"--keep", "0", "--conf",
                                                store_.GetTemporaryDirectory() / "conf"});
  }

  TemporaryStore store_;
  const DirectorySnapshot original_ = store_.TakeSnapshot();
};

TEST_F(LivenessTest, RefusesOnStalledTlsHandshakeWithLowerCasePolicy) {
  const Listener listener([](int connection) {
    while (!ReceiveSome(connection).empty()) continue;
  });
  const Result result =
      RunPrune({{"yarn.http.policy", "https_only"},
                {"yarn.resourcemanager.webapp.https.address", listener.GetHosts()}},
               {"--assume-stopped"});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_THAT(result.err, HasSubstr("is up at https://" + listener.GetHosts()));
  EXPECT_EQ(store_.TakeSnapshot(), original_);
}

// The kernel drops a connection request once the accept queue is full.
TEST_F(LivenessTest, RefusesOnConnectTimeout) {
  const int port = FindFreePort();
  const std::string hosts = fmt::format("127.0.0.1:{}", port);
  const Descriptor server(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
  const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
  ASSERT_EQ(bind(*server, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  ASSERT_EQ(listen(*server, 0), 0);
  const Connection queued(hosts, std::chrono::seconds(5));
  const Result result = RunPrune({{"yarn.resourcemanager.webapp.address", hosts}});
  EXPECT_EQ(result.exit_code, 4);
  EXPECT_THAT(result.err, HasSubstr("may be running: cannot connect to http://" + hosts));
  EXPECT_EQ(store_.TakeSnapshot(), original_);
}

TEST_F(LivenessTest, InconclusiveProbeNeedsAssumeStoppedUnlessTheStoreIsACopy) {
  // An address without a valid port is rejected before any name lookup.
  std::map<std::string, std::string> settings = {
      {"yarn.resourcemanager.webapp.address", "127.0.0.1:${port}"},
      {"yarn.resourcemanager.fs.state-store.uri", store_.GetLocation()}};
  EXPECT_THAT(RunPrune(settings).err, HasSubstr("add --assume-stopped"));
  EXPECT_EQ(store_.TakeSnapshot(), original_);
  const Result assumed = RunPrune(settings, {"--assume-stopped"});
  ASSERT_EQ(assumed.exit_code, 0);
  ASSERT_EQ(RunPrintedCommand(assumed.out, "statefsck undo", " --yes").exit_code, 0);
  settings["yarn.resourcemanager.fs.state-store.uri"] =
      store_.GetTemporaryDirectory() / "production";
  EXPECT_EQ(RunPrune(settings).exit_code, 0);
}

TEST_F(LivenessTest, IgnoresAnotherWebServer) {
  const Listener listener([](int connection) {
    if (!ReceiveSome(connection).empty())
      SendAll(connection, "HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
  });
  EXPECT_EQ(RunPrune({{"yarn.resourcemanager.webapp.address", listener.GetHosts()}}).exit_code, 0);
}

}  // namespace
}  // namespace statefsck::test
