#pragma once

#include <optional>
#include <string>

#include "formats/plan/plan.pb.h"
#include "scanners/config/hadoop_properties.h"
#include "scanners/yarn/settings.h"

namespace statefsck {

// A Hadoop configuration directory.
class Configuration {
 public:
  // Throws if `directory` has none of the configuration files, or one of them is malformed.
  explicit Configuration(std::string directory);

  const std::string& GetDirectory() const { return directory_; }

  // Returns the RM's store location as a STORE argument. Throws if it cannot be determined.
  std::string GetStoreLocation() const;
  // Resolves an HDFS `location` to its NameNodes' web addresses. Returns any other unchanged.
  std::string ResolveLocation(const std::string& location) const;
  // Returns true if `store` is the configured store, on the configured servers if it is remote.
  bool IsConfiguredStore(const StoreAddress& store) const;
  // Also true if the configured location cannot be determined.
  bool MayBeConfiguredStore(const StoreAddress& store) const;
  bool HasConfiguredServers(std::string_view location) const;

  // "user:password", or empty. Never printed.
  std::string GetZooKeeperCredentials() const;

  // The encoded ACL that the ResourceManager gives its znodes. Empty if it is not set.
  std::string GetZnodeAcl() const;
  std::optional<int64_t> GetWebHdfsTimeoutMs() const;

  // `release` and `now` are not set.
  const yarn::Settings& GetSettings() const { return settings_; }
  LivenessEndpoints GetLivenessEndpoints(const StoreAddress& store) const;

 private:
  // Whether `store` is local, and the configured store is explicitly somewhere else.
  bool IsCopy(const StoreAddress& store) const;
  std::optional<std::vector<std::string>> ReadDigestCredentials() const;
  std::string GetZooKeeperAddress() const;

  std::string directory_;
  Properties site_;
  bool has_yarn_site_;
  yarn::Settings settings_;
};

}  // namespace statefsck
