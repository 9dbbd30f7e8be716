#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scanners/discovery/store.h"
#include "scanners/spark/configuration.h"
#include "scanners/yarn/configuration.h"
#include "src/context/arguments.h"

namespace statefsck {

// Returns " NAME VALUE", quoted for a shell, or an empty string if `value` is empty.
std::string FormatOption(std::string_view name, std::string_view value);

// Resolves the command line and the environment to a command's stores and their daemons' settings.
class CommandContext {
 public:
  explicit CommandContext(const StoreArguments& options);

  const ConnectionOptions& GetConnectionOptions() const { return access_; }
  const StoreArguments& GetArguments() const { return options_; }
  int64_t GetNow() const { return parsed_settings_.now; }
  // Returns the STORE arguments, or else the location that the configuration names.
  std::vector<std::string> GetLocations() const;

  // Resolves an HDFS `location` to the web addresses of its NameNodes.
  std::string ResolveLocation(const std::string& location) const;
  // Overlays the HDFS output from --evidence, if any, on `store`, which is then a local copy.
  Store ApplyEvidence(Store store) const;

  std::vector<Store> OpenSelectedStores(const std::vector<std::string>& locations,
                                        const ConnectionOptions& access) const;
  // Throws an Error that lists the matches if several stores are selected.
  Store OpenSelectedStore(const std::vector<std::string>& locations,
                          const ConnectionOptions& access) const;
  Store OpenSelectedStore() const { return OpenSelectedStore(GetLocations(), access_); }
  // OpenSelectedStore() for a command that reports no findings. Warns of corrupt storage files.
  Store OpenStoreForQuery(const std::vector<std::string>& locations,
                          const ConnectionOptions& access) const;
  Store OpenStoreForQuery() const { return OpenStoreForQuery(GetLocations(), access_); }

  yarn::Settings GetSettings(const Store& store) const;
  LivenessEndpoints GetLivenessEndpoints(const Store& store) const;
  // The same for the destination of a copy. Empty if the configuration locates the store elsewhere.
  LivenessEndpoints GetDestinationEndpoints(const Store& destination) const;

  // Returns the Hadoop configuration that applies to `store`, or null.
  const Configuration* FindConfiguration(const Store& store) const;
  const std::optional<SparkConfiguration>& GetSparkConfiguration() const { return spark_; }

  // Returns the command line that runs `verb` on `store`, with the options that affect its verdict.
  std::string FormatCommandLine(std::string_view verb, const Store& store) const;
  // The options that `apply` and `undo` need to write to `store`, each with a leading space.
  std::string FormatAccessOptions(const Store& store) const;

 private:
  void LoadConfiguration();
  void LoadEvidence();
  std::string GetZooKeeperCredentials() const;

  const StoreArguments& options_;
  std::optional<Configuration> configuration_;
  std::optional<SparkConfiguration> spark_;
  bool is_explicit_ = false;  // `configuration_` applies to every store, not only the one it names.
  ConnectionOptions access_;
  yarn::Settings parsed_settings_;
  hdfs::ShellOutput shell_output_;
};

}  // namespace statefsck
