#include "scanners/spark/configuration.h"

#include <boost/algorithm/string.hpp>

#include "formats/path.h"
#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/io/file.h"

namespace statefsck {
namespace {

constexpr std::string_view kDeployPrefix = "spark.deploy.";
using SparkValues = std::map<std::string, std::string>;

// Parses Java properties: a name ends at a space, "=" or ":", and a backslash continues a line or
// escapes a character.
void ReadSparkDefaults(std::string_view text, SparkValues& values) {
  while (!text.empty()) {
    std::string joined(TrimWhitespace(ConsumeUntil(text, '\n')));
    while (joined.ends_with('\\') && !joined.starts_with('#'))
      joined += TrimWhitespace(ConsumeUntil(text, '\n'));
    std::erase(joined, '\\');
    std::string_view line = joined;
    if (!Consume(line, kDeployPrefix)) continue;
    const std::string name(line.substr(0, line.find_first_of(" \t=:")));
    line = TrimWhitespace(line.substr(name.size()));
    if (!Consume(line, "=")) Consume(line, ":");
    values[name] = TrimWhitespace(line);
  }
}

void ReadSparkScript(std::string_view text, SparkValues& values) {
  while (!text.empty()) {
    std::vector<std::string> arguments;
    boost::split(arguments, ConsumeUntil(text, '\n'), boost::is_any_of(" \t\r\"'\\"));
    for (std::string_view argument : arguments) {
      if (argument.starts_with('#')) break;
      const size_t option = argument.find("-Dspark.deploy.");
      if (option == std::string_view::npos) continue;
      argument.remove_prefix(option + 2 + kDeployPrefix.size());
      const std::string name(ConsumeUntil(argument, '='));
      // The split drops a quoted value. "$" marks it as needing shell expansion.
      values[name] = argument.empty() ? "$" : argument;
    }
  }
}

}  // namespace

std::optional<SparkConfiguration> SparkConfiguration::Load(const std::string& directory) {
  SparkConfiguration configuration;
  for (const auto& [name, read] : {std::pair{"spark-defaults.conf", &ReadSparkDefaults},
                                   std::pair{"spark-env.sh", &ReadSparkScript}}) {
    const std::string path = JoinPath(directory, name);
    if (!PathExists(path)) continue;
    configuration.directory_ = directory;
    read(ReadTextFile(path), configuration.values_);
  }
  return configuration.directory_.empty() ? std::nullopt : std::optional(configuration);
}

std::string SparkConfiguration::Get(const std::string& name, const std::string& fallback) const {
  const auto found = values_.find(name);
  if (found == values_.end()) return fallback;
  if (found->second.find_first_of("$`") != std::string::npos) {
    throw Error("{}{} in {} depends on the shell, which statefsck does not run; write it out",
                kDeployPrefix, name, directory_);
  }
  return found->second;
}

std::string SparkConfiguration::GetStoreLocation() const {
  const std::string mode = Get("recoveryMode", "NONE");
  const bool on_zookeeper = mode == "ZOOKEEPER";
  if (!on_zookeeper && mode != "FILESYSTEM" && mode != "ROCKSDB") {
    throw Error(
        "{} sets spark.deploy.recoveryMode to {}, which keeps no store that statefsck reads",
        directory_, mode);
  }
  const std::string name = on_zookeeper ? "zookeeper.url" : "recoveryDirectory";
  std::string location = Get(name);
  if (location.empty()) throw Error("{} does not set {}{}", directory_, kDeployPrefix, name);
  return on_zookeeper ? "zk://" + location + Get("zookeeper.dir", "/spark") : location;
}

spark::Codec SparkConfiguration::GetCodec() const {
  const std::string name = boost::to_lower_copy(Get("recoveryCompressionCodec"));
  if (name.empty()) return spark::Codec::kNone;
  for (size_t i = 1; i < spark::kCodecNames.size(); ++i) {
    const std::string codec_name(spark::kCodecNames.at(i));
    if (name == codec_name || name == "org.apache.spark.io." + codec_name + "compressioncodec") {
      return static_cast<spark::Codec>(i);
    }
  }
  throw Error(
      "{} sets spark.deploy.recoveryCompressionCodec to {}; unset it, or use lz4, lzf, snappy or "
      "zstd",
      directory_, name);
}

}  // namespace statefsck
