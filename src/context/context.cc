#include "src/context/context.h"

#include <fmt/ranges.h>
#include <pwd.h>
#include <spdlog/spdlog.h>

#include <boost/filesystem/operations.hpp>

#include "formats/text.h"
#include "formats/time.h"
#include "scanners/io/file.h"
#include "src/context/selectors.h"
#include "src/context/store_filter.h"

namespace statefsck {
namespace {

std::string FormatChoices(const std::vector<Store>& stores) {
  std::vector<std::string> locations;
  locations.reserve(stores.size());
  for (const Store& store : stores) locations.push_back(QuoteShellArgument(store.location));
  return fmt::format("{}", fmt::join(locations, ", "));
}

std::string GetEnvironmentValue(const char* name) {
  const char* value = getenv(name);
  return value != nullptr ? value : "";
}

yarn::Settings ParseSettings(const StoreArguments& options) {
  yarn::Settings settings;
  if (!options.hadoop.empty()) {
    settings.release = yarn::ParseRelease(options.hadoop);
    if (!settings.release) {
      throw Error("--hadoop {} is not a release from {}", options.hadoop,
                  ToString(yarn::kEveryRelease));
    }
  }
  std::string_view spark = options.spark;
  if (!spark.empty() && (!ParseInteger<int>(ConsumeUntil(spark, '.')) ||
                         !ParseInteger<int>(ConsumeUntil(spark, '.')))) {
    throw Error("--spark {} is not a version such as 3.5 or 4.1.2", options.spark);
  }
  settings.now = options.now.empty() ? GetCurrentTimeMs() : ParseTimeOption("--now", options.now);
  if (options.max_buffer > 0) settings.max_buffer = options.max_buffer;
  return settings;
}

zookeeper::RestorePoint ParseRestorePoint(const std::string& text) {
  std::string_view digits = text;
  const int base = Consume(digits, "0x") ? 16 : 10;
  if (const auto zxid = ParseInteger<int64_t>(digits, base); zxid >= 0) return {zxid};
  if (const std::optional<int64_t> time = ParseTime(text)) return {.time = *time};
  throw Error("--at {} is neither a zxid such as 0x1a2b nor a time such as 2027-01-31T22:15:00Z",
              text);
}

// A plan or journal records these values. Fields left unset here keep the recorded value.
HdfsAccess ParseHdfsAccess(const StoreArguments& options) {
  HdfsAccess access;
  std::string user =
      options.hdfs_user.empty() ? GetEnvironmentValue("HADOOP_USER_NAME") : options.hdfs_user;
  if (const passwd* account = user.empty() && options.takes_store ? getpwuid(geteuid()) : nullptr)
    user = account->pw_name;
  if (!user.empty()) access.set_user(user);
  if (!options.ca_file.empty())
    access.set_ca_file(boost::filesystem::canonical(options.ca_file).string());
  if (options.assume_lost) access.set_assume_lost(true);
  return access;
}

}  // namespace

CommandContext::CommandContext(const StoreArguments& options)
    : options_(options), parsed_settings_(ParseSettings(options)) {
  LoadConfiguration();
  LoadEvidence();
  access_ = {options.zookeeper_log_directories, GetZooKeeperCredentials(), ParseHdfsAccess(options),
             options.quick};
  if (!options.spark.empty() || (spark_ && !configuration_))
    access_.expected_kind = &GetStoreKind(StoreAddress::SPARK_MASTER);
  access_.credential_options = FormatOption("--zk-auth-file", options.zookeeper_auth_file) +
                               FormatOption("--conf", options.conf);
  access_.with_deleted = options.deleted;
  access_.assume_stopped = options.assume_stopped;
  if (const auto timeout_ms = configuration_ ? configuration_->GetWebHdfsTimeoutMs() : std::nullopt)
    access_.hdfs.set_timeout_ms(*timeout_ms);
  if (!options.at.empty()) access_.at = ParseRestorePoint(options.at);
}

// One file may contain the output of several commands, as a terminal transcript does.
void CommandContext::LoadEvidence() {
  constexpr size_t kMaxLogSize = size_t{2} << 30;
  for (const std::string& file : options_.evidence) {
    const std::string text = ReadTextFile(file, kMaxLogSize);
    const bool is_log = parsed_settings_.log.Add(text);
    if (!shell_output_.Add(text) && !is_log) {
      throw Error(
          "{} is neither a ResourceManager's log nor the output of `hdfs fsck`, `hdfs dfs -ls -R` "
          "or `hdfs dfsadmin -report`",
          file);
    }
  }
}

Store CommandContext::ApplyEvidence(Store store) const {
  if (!shell_output_.paths.empty()) JoinWithEvidence(store, shell_output_);
  return store;
}

std::string CommandContext::ResolveLocation(const std::string& location) const {
  return configuration_ ? configuration_->ResolveLocation(location) : location;
}

// A configuration from the environment may describe another cluster than the STORE argument. So its
// errors are only warnings, and it applies only to the store that it names.
void CommandContext::LoadConfiguration() {
  std::string directory = options_.conf;
  if (!directory.empty()) spark_ = SparkConfiguration::Load(directory);
  if (spark_ && !PathExists(JoinPath(directory, "yarn-site.xml"))) return;
  for (const char* variable : {"YARN_CONF_DIR", "HADOOP_CONF_DIR"}) {
    if (directory.empty()) directory = GetEnvironmentValue(variable);
  }
  if (directory.empty()) return;
  is_explicit_ = !options_.conf.empty() || (options_.locations.empty() && options_.takes_store);
  try {
    configuration_.emplace(directory);
    if (!is_explicit_) configuration_->GetStoreLocation();
  } catch (const Error& error) {
    if (is_explicit_) throw;
    configuration_.reset();
    spdlog::warn("not using the configuration in the environment: {}",
                 EscapeControlCharacters(error.what()));
  }
}

std::string CommandContext::GetZooKeeperCredentials() const {
  const std::string& file = options_.zookeeper_auth_file;
  const std::string text =
      file.empty() ? GetEnvironmentValue("STATEFSCK_ZK_AUTH") : ReadTextFile(file);
  std::string_view credentials = TrimWhitespace(text);
  if (credentials.empty() && file.empty()) {
    const auto is_configured = [&](const std::string& location) {
      return configuration_->HasConfiguredServers(location);
    };
    const bool trusted = configuration_ &&
                         (is_explicit_ || (!options_.locations.empty() &&
                                           std::ranges::all_of(options_.locations, is_configured)));
    return trusted ? configuration_->GetZooKeeperCredentials() : "";
  }
  if (std::ranges::count(credentials, ':') > 1) Consume(credentials, "digest:");
  if (credentials.find(':') == std::string_view::npos ||
      credentials.find('\n') != std::string_view::npos) {
    throw Error("{} must hold one line, USER:PASSWORD", file.empty() ? "$STATEFSCK_ZK_AUTH" : file);
  }
  return std::string(credentials);
}

std::vector<std::string> CommandContext::GetLocations() const {
  std::vector<std::string> locations = options_.locations;
  for (std::string& location : locations) location = ResolveLocation(location);
  if (!locations.empty()) return locations;
  if (spark_ && !configuration_) return {spark_->GetStoreLocation()};
  if (!configuration_) throw Error("name a STORE, or give --conf DIR; see --help");
  return {configuration_->GetStoreLocation()};
}

std::vector<Store> CommandContext::OpenSelectedStores(const std::vector<std::string>& locations,
                                                      const ConnectionOptions& access) const {
  struct SearchResult {
    std::string location;
    std::expected<Store, Error> store;
  };
  std::vector<SearchResult> results;
  std::vector<Store> found;
  ForEachStore(
      locations, access,
      [&](Store store) {
        results.emplace_back(store.location, store);
        found.push_back(std::move(store));
      },
      [&](const std::string& location, const Error& error) {
        results.emplace_back(location, std::unexpected(error));
      });
  KeepBestMatches(results, options_.store,
                  [](const SearchResult& result) { return !result.store; });
  std::vector<Store> chosen;
  for (SearchResult& result : results) {
    if (!result.store) throw Error("{}", result.store.error().what());
    chosen.push_back(std::move(*result.store));
  }
  if (chosen.empty())
    throw Error("--store {} matches none of {}", options_.store, FormatChoices(found));
  return chosen;
}

Store CommandContext::OpenSelectedStore(const std::vector<std::string>& locations,
                                        const ConnectionOptions& access) const {
  std::vector<Store> stores = OpenSelectedStores(locations, access);
  if (stores.size() > 1) {
    throw Error("there are {} stores here; choose with --store: {}", stores.size(),
                FormatChoices(stores));
  }
  return ApplyEvidence(std::move(stores.front()));
}

Store CommandContext::OpenStoreForQuery(const std::vector<std::string>& locations,
                                        const ConnectionOptions& access) const {
  Store store = OpenSelectedStore(locations, access);
  Findings storage;
  store.source->Inspect(storage);
  if (const Finding* damage = storage.FindStorageDamage()) {
    spdlog::warn(
        "{} is damaged at {}. This is what can be salvaged, and the daemon may get less; see "
        "`statefsck check`",
        EscapeControlCharacters(store.location), EscapeControlCharacters(damage->path));
  }
  return store;
}

const Configuration* CommandContext::FindConfiguration(const Store& store) const {
  return configuration_ && store.address.daemon() == StoreAddress::RESOURCE_MANAGER &&
                 (is_explicit_ || configuration_->IsConfiguredStore(store.address))
             ? &*configuration_
             : nullptr;
}

yarn::Settings CommandContext::GetSettings(const Store& store) const {
  const Configuration* configuration = FindConfiguration(store);
  yarn::Settings settings =
      configuration != nullptr ? configuration->GetSettings() : yarn::Settings();
  settings.release = parsed_settings_.release;
  settings.now = parsed_settings_.now;
  settings.log = parsed_settings_.log;
  settings.max_buffer = parsed_settings_.max_buffer;
  settings.server_masks_acls = store.server != nullptr;
  return settings;
}

LivenessEndpoints CommandContext::GetLivenessEndpoints(const Store& store) const {
  const Configuration* configuration = FindConfiguration(store);
  return configuration != nullptr ? configuration->GetLivenessEndpoints(store.address)
                                  : LivenessEndpoints();
}

LivenessEndpoints CommandContext::GetDestinationEndpoints(const Store& destination) const {
  const Configuration* configuration = FindConfiguration(destination);
  return configuration != nullptr && configuration->MayBeConfiguredStore(destination.address)
             ? configuration->GetLivenessEndpoints(destination.address)
             : LivenessEndpoints();
}

std::string FormatOption(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(" {} {}", name, QuoteShellArgument(value));
}

// A configuration from the environment supplies credentials only if no other store is named.
std::string CommandContext::FormatAccessOptions(const Store& store) const {
  const Configuration* configuration = FindConfiguration(store);
  return FormatOption("--zk-auth-file", options_.zookeeper_auth_file) +
         FormatOption("--hdfs-user", options_.hdfs_user) +
         FormatOption("--ca-file", options_.ca_file) +
         FormatOption("--conf",
                      configuration != nullptr ? configuration->GetDirectory() : options_.conf) +
         (options_.assume_stopped ? " --assume-stopped" : "");
}

std::string CommandContext::FormatCommandLine(std::string_view verb, const Store& store) const {
  std::string line = fmt::format("statefsck {}", verb);
  for (const std::string& argument : store.arguments) line += " " + QuoteShellArgument(argument);
  if (store.has_siblings) line += FormatOption("--store", store.location);
  for (const std::string& directory : options_.zookeeper_log_directories)
    line += FormatOption("--zk-log-dir", directory);
  if (options_.max_buffer > 0) line += fmt::format(" --jute-maxbuffer {}", options_.max_buffer);
  for (const std::string& file : options_.evidence) line += FormatOption("--evidence", file);
  if (options_.assume_lost) line += " --assume-lost";
  return line + FormatAccessOptions(store) + FormatOption("--hadoop", options_.hadoop) +
         FormatOption("--spark", options_.spark) + FormatOption("--now", options_.now) +
         FormatOption("--at", options_.at);
}

}  // namespace statefsck
