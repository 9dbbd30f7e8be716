#pragma once

#include <map>
#include <optional>
#include <string>

#include "formats/spark/codec.h"

namespace statefsck {

// The recovery settings in spark-defaults.conf, and the -D options in spark-env.sh, which override
// them. The script is read as text and never run.
class SparkConfiguration {
 public:
  // Returns nullopt if `directory` contains neither file.
  static std::optional<SparkConfiguration> Load(const std::string& directory);

  // Returns the location as a STORE argument. Throws if it cannot be determined.
  std::string GetStoreLocation() const;
  spark::Codec GetCodec() const;

 private:
  // `name` omits the prefix "spark.deploy.". Throws if the value needs shell expansion.
  std::string Get(const std::string& name, const std::string& fallback = "") const;

  std::string directory_;
  std::map<std::string, std::string> values_;
};

}  // namespace statefsck
