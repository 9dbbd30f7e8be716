#include "scanners/yarn/configuration.h"

#include <boost/algorithm/string/predicate.hpp>
#include <boost/filesystem/operations.hpp>

#include "formats/path.h"
#include "formats/text.h"
#include "formats/zookeeper/acl.h"
#include "scanners/config/namenodes.h"
#include "scanners/core/error.h"
#include "scanners/io/file.h"
#include "scanners/yarn/queue_files.h"

namespace statefsck {
namespace {

constexpr const char* kDefaultStorePath = "/yarn/system/rmstore";

std::string GetRmKey(std::string_view suffix) {
  return fmt::format("yarn.resourcemanager.{}", suffix);
}

bool LoadSite(const std::string& directory, Properties& site) {
  OpenNamedDirectory(directory);
  const bool has_core = site.Load(JoinPath(directory, "core-site.xml"));
  const bool has_hdfs = site.Load(JoinPath(directory, "hdfs-site.xml"));
  const bool has_yarn = site.Load(JoinPath(directory, "yarn-site.xml"));
  if (!has_core && !has_hdfs && !has_yarn &&
      !PathExists(JoinPath(directory, "capacity-scheduler.xml"))) {
    throw Error("{} is no Hadoop configuration: it has no yarn-site.xml", directory);
  }
  site.SetDefault("hadoop.tmp.dir", "/tmp/hadoop-${user.name}");
  site.SetDefault(GetRmKey("hostname"), "0.0.0.0");
  site.SetDefault(GetRmKey("fs.state-store.uri"),
                  std::string("${hadoop.tmp.dir}") + kDefaultStorePath);
  site.SetDefault(GetRmKey("leveldb-state-store.path"),
                  std::string("${hadoop.tmp.dir}") + kDefaultStorePath);
  site.SetDefault(GetRmKey("zk-state-store.parent-path"), "/rmstore");
  site.SetDefault(GetRmKey("ha.automatic-failover.zk-base-path"), "/yarn-leader-election");
  return has_yarn;
}

std::string GetWebAddress(const Properties& site, const std::string& id) {
  const bool secure = boost::iequals(site.Get("yarn.http.policy").value_or(""), "HTTPS_ONLY");
  const std::string key = GetRmKey(secure ? "webapp.https.address" : "webapp.address");
  const std::string suffix = id.empty() ? "" : "." + id;
  std::string address =
      site.Get({key + suffix, GetRmKey("hostname" + suffix), key, GetRmKey("hostname")})
          .value_or("");
  if (address.find(':') == std::string::npos) address += secure ? ":8090" : ":8088";
  if (address.starts_with("0.0.0.0:")) address.replace(0, address.find(':'), "127.0.0.1");
  return (secure ? "https://" : "http://") + address;
}

// Splits a ZooKeeper setting into items; "@FILE" expands to that file's content. Returns nullopt if
// the file is not readable.
std::optional<std::vector<std::string>> ReadZooKeeperList(const std::string& value) {
  if (!value.starts_with('@')) return SplitList(value);
  const std::string file(TrimWhitespace(value.substr(1)));
  if (access(file.c_str(), R_OK) != 0) return std::nullopt;
  return SplitList(ReadTextFile(file));
}

// Empty if the setting is unset, or cannot be read or parsed.
std::vector<zookeeper::AclEntry> ReadAclEntries(const std::optional<std::string>& value) {
  return value.and_then(ReadZooKeeperList)
      .and_then(zookeeper::ParseAclEntries)
      .value_or(std::vector<zookeeper::AclEntry>());
}

std::optional<std::string> GetAclSetting(const Properties& site) {
  return site.Get({"hadoop.zk.acl", GetRmKey("zk-acl")});
}

// Returns the hosts of "SCHEME://HOSTS/PATH", and advances `location` to the path.
std::vector<std::string> ConsumeHosts(std::string_view& location) {
  const size_t scheme = location.find("://");
  if (scheme == std::string_view::npos) return {};
  location.remove_prefix(scheme + 3);
  return SplitList(ConsumeUntil(location, '/'));
}

}  // namespace

Configuration::Configuration(std::string directory)
    : directory_(std::move(directory)), has_yarn_site_(LoadSite(directory_, site_)) {
  settings_.recovery_enabled = site_.GetBool(GetRmKey("recovery.enabled"), !has_yarn_site_);
  settings_.epoch_base = site_.GetNumber(GetRmKey("epoch")).value_or(0);
  settings_.epoch_range =
      std::max<int64_t>(site_.GetNumber(GetRmKey("epoch.range")).value_or(0), 0);
  settings_.work_preserving = site_.GetBool(GetRmKey("work-preserving-recovery.enabled"), true);
  settings_.max_attempts = static_cast<int>(
      site_.GetNumber(GetRmKey("am.max-attempts")).value_or(settings_.max_attempts));
  settings_.max_finished_apps = site_.GetNumber(GetRmKey("max-completed-applications"));
  if (const auto stored = site_.GetNumber(GetRmKey("state-store.max-completed-applications"))) {
    settings_.max_finished_apps = std::min(*stored, settings_.max_finished_apps.value_or(*stored));
  }
  settings_.queues = ReadQueues(directory_, site_);
  settings_.configured_acl_entries = ReadAclEntries(GetAclSetting(site_));
  settings_.configured_acl_entries.append_range(
      ReadAclEntries(site_.Get(GetRmKey("zk-state-store.root-node.acl"))));
  if (const auto credentials_list = ReadDigestCredentials()) {
    std::ranges::transform(*credentials_list, std::back_inserter(settings_.digest_ids.emplace()),
                           zookeeper::ComputeDigestId);
  }
}

// Returns nullopt if the RM may have credentials that this configuration does not expose.
std::optional<std::vector<std::string>> Configuration::ReadDigestCredentials() const {
  const std::string text = site_.Get({"hadoop.zk.auth", GetRmKey("zk-auth")}).value_or("");
  if (text.empty() && (!has_yarn_site_ || site_.Get("hadoop.security.credential.provider.path"))) {
    return std::nullopt;
  }
  const auto items = ReadZooKeeperList(text);
  if (!items) return std::nullopt;
  std::vector<std::string> credentials_list;
  for (const std::string& item : *items) {
    if (std::string_view credentials = item; Consume(credentials, "digest:"))
      credentials_list.emplace_back(credentials);
  }
  return credentials_list;
}

std::string Configuration::GetZooKeeperCredentials() const {
  const auto credentials_list = ReadDigestCredentials();
  return credentials_list && !credentials_list->empty() ? credentials_list->front() : "";
}

std::string Configuration::GetZnodeAcl() const {
  const std::optional<std::string> value = GetAclSetting(site_);
  if (!value) return "";
  std::vector<zookeeper::AclEntry> acl_entries = ReadAclEntries(value);
  if (acl_entries.empty()) throw Error("cannot read the ACL in hadoop.zk.acl of {}", directory_);
  // The scheme "auth" expands to the authenticated identities of the writing session.
  const std::string credentials = GetZooKeeperCredentials();
  for (zookeeper::AclEntry& acl_entry : acl_entries) {
    if (acl_entry.scheme == "auth" && !credentials.empty())
      acl_entry = {acl_entry.permissions, "digest", zookeeper::ComputeDigestId(credentials)};
  }
  return zookeeper::EncodeAcl(acl_entries);
}

std::optional<int64_t> Configuration::GetWebHdfsTimeoutMs() const {
  constexpr std::string_view kName = "dfs.webhdfs.socket.read-timeout";
  const std::optional<std::string> text = site_.Get(kName);
  if (!text) return std::nullopt;
  // A bare number is in milliseconds.
  constexpr Unit kUnits[] = {{"", 1}, {"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}};
  const std::optional<int64_t> timeout_ms = ParseQuantity(*text, kUnits);
  return timeout_ms > 0 ? timeout_ms : std::nullopt;
}

// Returns "HOST:PORT,HOST:PORT" with an optional chroot path.
std::string Configuration::GetZooKeeperAddress() const {
  std::string address = site_.Get({GetRmKey("zk-address"), "hadoop.zk.address"}).value_or("");
  std::erase_if(address, [](unsigned char c) { return std::isspace(c) != 0; });
  if (address.ends_with('/')) address.pop_back();
  return address;
}

std::string Configuration::GetStoreLocation() const {
  const std::string store_class =
      site_.Get(GetRmKey("store.class")).value_or("FileSystemRMStateStore");
  std::string location;
  if (store_class.ends_with("ZKRMStateStore")) {
    if (GetZooKeeperAddress().empty()) throw Error("{} does not set hadoop.zk.address", directory_);
    location = "zk://" + GetZooKeeperAddress() + *site_.Get(GetRmKey("zk-state-store.parent-path"));
  } else if (store_class.ends_with("LeveldbRMStateStore")) {
    location = *site_.Get(GetRmKey("leveldb-state-store.path"));
  } else if (store_class.ends_with("FileSystemRMStateStore")) {
    location = *site_.Get(GetRmKey("fs.state-store.uri"));
    std::string base = site_.Get({"fs.defaultFS", "fs.default.name"}).value_or("file:///");
    if (base.ends_with('/')) base.pop_back();
    if (location.starts_with('/') && !base.starts_with("file:")) location = base + location;
  } else {
    throw Error("{} sets a store class that statefsck does not know, {}", directory_, store_class);
  }
  if (location.find("${") != std::string::npos) {
    throw Error("{} puts the store at {}, and does not say what the variable is", directory_,
                location);
  }
  return ResolveLocation(ToLocalPath(location));
}

std::string Configuration::ResolveLocation(const std::string& location) const {
  return ResolveNameNodes(location, site_);
}

bool Configuration::HasConfiguredServers(std::string_view location) const {
  const std::string configured_location = GetStoreLocation();
  std::string_view configured_path = configured_location;
  const std::vector<std::string> hosts = ConsumeHosts(configured_path);
  return std::ranges::find_first_of(hosts, ConsumeHosts(location)) != hosts.end();
}

bool Configuration::IsConfiguredStore(const StoreAddress& store) const {
  const std::string configured_location = GetStoreLocation();
  std::string_view path = configured_location;
  if (!ConsumeHosts(path).empty()) {
    ConsumeSuffix(path, "/");
    return HasConfiguredServers(store.location()) && GetParentPath(store.root()) == path;
  }
  boost::system::error_code ignored;
  return boost::filesystem::equivalent(configured_location,
                                       std::string(GetParentPath(store.location())), ignored);
}

bool Configuration::MayBeConfiguredStore(const StoreAddress& store) const {
  try {
    return IsConfiguredStore(store);
  } catch (const Error&) {
    return true;
  }
}

// A configuration that sets neither the store class nor the location may be incomplete.
bool Configuration::IsCopy(const StoreAddress& store) const {
  try {
    const bool is_located =
        site_.Get(GetRmKey("store.class")) ||
        !site_.Get(GetRmKey("fs.state-store.uri"))->ends_with(kDefaultStorePath);
    return is_located && !store.location().contains("://") &&
           store.kind() != StoreAddress::ZOOKEEPER_FILES && !IsConfiguredStore(store);
  } catch (const Error&) {
    return false;
  }
}

LivenessEndpoints Configuration::GetLivenessEndpoints(const StoreAddress& store) const {
  LivenessEndpoints endpoints;
  if (!has_yarn_site_) return endpoints;
  if (IsCopy(store)) endpoints.set_store_is_copy(true);
  std::vector<std::string> ids = site_.GetList(GetRmKey("ha.rm-ids"));
  if (ids.empty() || !site_.GetBool(GetRmKey("ha.enabled"), false)) ids = {""};
  for (const std::string& id : ids) endpoints.add_web_addresses(GetWebAddress(site_, id));
  if (const std::optional<std::string> cluster = site_.Get(GetRmKey("cluster-id"))) {
    const std::string path =
        GetZooKeeperAddress() +
        JoinPath(*site_.Get(GetRmKey("ha.automatic-failover.zk-base-path")), *cluster);
    endpoints.set_election_path(path.substr(path.find('/') + 1));
  }
  return endpoints;
}

}  // namespace statefsck
