#include "scanners/yarn/configuration.h"

#include <gmock/gmock.h>

#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using yarn::Release;

class ConfigurationTest : public testing::Test {
 protected:
  void WriteYarnSite(const std::map<std::string, std::string>& settings) const {
    std::map<std::string, std::string> prefixed_settings;
    for (const auto& [name, value] : settings)
      prefixed_settings["yarn.resourcemanager." + name] = value;
    WriteSiteXml(directory_ / "yarn-site.xml", prefixed_settings);
  }

  Configuration LoadConfiguration() const { return Configuration(directory_.GetPath()); }

  TemporaryDirectory directory_;
};

TEST_F(ConfigurationTest, ResolvesIncludesVariablesCommentsAndWhitespace) {
  WriteFile(directory_ / "core-site.xml",
            "\xef\xbb\xbf<configuration>\r\n<!-- <property><name>x</name></property> -->\r\n"
            "<property><name> base\r\n</name><value> /data<!-- disk -->/a "
            "</value><final>true</final></property></configuration>");
  WriteFile(directory_ / "more.xml",
            R"(<configuration><property name="which" value="base"/></configuration>)");
  WriteFile(directory_ / "yarn-site.xml",
            R"(<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
    <xi:include href="more.xml"/><xi:include href="absent.xml"><xi:fallback/></xi:include>
    <property><name>base</name><value>/overridden</value></property>
    <property><name>yarn.resourcemanager.fs.state-store.uri</name>
      <value>file://${${which}}/${env.STATEFSCK_UNSET:-rm}</value></property></configuration>)");
  EXPECT_EQ(LoadConfiguration().GetStoreLocation(), "/data/a/rm");
}

TEST_F(ConfigurationTest, ReadsDeprecatedKeysAndEveryRmAddress) {
  WriteYarnSite(
      {{"store.class", "org.apache.hadoop.yarn.server.resourcemanager.recovery.ZKRMStateStore"},
       {"zk-address", "a:2181, b:2181/yarn"},
       {"zk-auth", "digest:rm:secret"},
       {"cluster-id", "c1"},
       {"ha.enabled", "TRUE"},
       {"ha.rm-ids", "rm1, rm2"},
       {"hostname.rm1", "one"},
       {"webapp.address.rm2", "two:80"}});
  EXPECT_EQ(LoadConfiguration().GetStoreLocation(), "zk://a:2181,b:2181/yarn/rmstore");
  EXPECT_EQ(LoadConfiguration().GetZooKeeperCredentials(), "rm:secret");
  EXPECT_THAT(LoadConfiguration().GetLivenessEndpoints({}).web_addresses(),
              ElementsAre("http://one:8088", "http://two:80"));
  EXPECT_EQ(LoadConfiguration().GetLivenessEndpoints({}).election_path(),
            "yarn/yarn-leader-election/c1");
}

TEST_F(ConfigurationTest, ReportsLineOfXmlError) {
  WriteFile(directory_ / "yarn-site.xml", "<configuration>\n<property>\n</configuration>");
  const Result result = RunStatefsck({"check", "--conf", directory_.GetPath()});
  EXPECT_EQ(result.exit_code, 3);
  EXPECT_THAT(result.err, HasSubstr("yarn-site.xml is not valid XML at line 3"));
}

TEST_F(ConfigurationTest, EnvironmentAppliesOnlyToConfiguredStore) {
  const TemporaryStore named;
  const TemporaryStore other;
  WriteYarnSite({{"fs.state-store.uri", "file://" + named.GetLocation()}});
  const auto run_check = [&](const ArgumentList& location) {
    return RunStatefsck(ArgumentList{"check", "--format", "json"} + location,
                        {"HADOOP_CONF_DIR=" + directory_.GetPath()})
        .ParseJson()["stores"][0];
  };
  EXPECT_EQ(run_check({})["location"], named.GetFilePath(""));
  EXPECT_THAT(ListFindings(run_check({})), ElementsAre("notice recovery-disabled"));
  EXPECT_EQ(run_check({named.GetFilePath("")})["configuration"], directory_.GetPath());
  EXPECT_EQ(run_check({other.GetLocation()})["configuration"], nullptr);
}

TEST_F(ConfigurationTest, KeepsARebuiltEpochInsideItsRange) {
  const TemporaryStore store;
  store.DeleteEntry("EpochNode");
  WriteYarnSite({{"epoch", "0"},
                 {"epoch.range", "100"},
                 {"webapp.address", "127.0.0.1:" + std::to_string(FindFreePort())}});
  store.ApplyRepair({"--conf", directory_.GetPath()});
  EXPECT_THAT(store.DecodeMessage<yarn::pb::Epoch>("EpochNode").next(),
              testing::AllOf(testing::Gt(40), testing::Lt(60)));
}

TEST_F(ConfigurationTest, ResolvesCapacityQueuesByPathOrUniqueName) {
  WriteSiteXml(directory_ / "capacity-scheduler.xml",
               {{"yarn.scheduler.capacity.root.queues", "a, b,users"},
                {"yarn.scheduler.capacity.root.a.queues", "x,y"},
                {"yarn.scheduler.capacity.root.b.queues", "x"},
                {"yarn.scheduler.capacity.root.users.auto-queue-creation-v2.enabled", "true"}});
  const yarn::Queues queues = *LoadConfiguration().GetSettings().queues;
  for (const char* name : {"y", "root.a.x", "root.users.bob"})
    EXPECT_FALSE(queues.FindQueueFault(name, true, Release::k3_4)) << name;
  for (const char* name : {"x", "a", "z", "root.a.z"})
    EXPECT_TRUE(queues.FindQueueFault(name, true, Release::k3_4)) << name;
  EXPECT_TRUE(queues.FindQueueFault("root.a.y", true, Release::k3_2));
}

}  // namespace
}  // namespace statefsck::test
