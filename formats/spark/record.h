#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/spark/codec.h"
#include "formats/spark/release.h"

namespace statefsck::spark {

enum class Kind : uint8_t { kApp, kDriver, kWorker };
inline constexpr std::array<std::string_view, 3> kKindNames = {"app", "driver", "worker"};

inline std::string_view ToString(Kind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

// The Master selects records only by their name prefix: the kind and an underscore.
std::optional<Kind> ParseKindFromName(std::string_view name);

// The reason that Java deserialization of a record fails.
enum class DecodeError : uint8_t {
  kNone,
  kNoStream,
  kTruncated,
  kMalformedData,
  kClassDamaged,
  kOversizedArray,
  kLimitExceeded
};

// The launch command of an executor or a driver. Everything except the names is secret.
struct Command {
  std::string main_class;
  std::vector<std::string> arguments, java_options, class_path;
  std::vector<std::pair<std::string, std::string>> environment;
};

// An app, driver or worker. For a corrupt record, only the salvaged fields are set.
struct Record {
  Codec codec = Codec::kNone;
  DecodeError decode_error = DecodeError::kNone;
  size_t error_offset = 0;
  CompatibleReleases writers;
  std::optional<Kind> kind;   // Unset if the root object is null or of another class.
  std::string missing_field;  // The first required field that is null, if any.

  std::string id, name, user, main_class, endpoint, host;
  std::string web_url, jar_url, event_log_url, event_log_codec;  // A URL may contain credentials.
  std::optional<int64_t> started, cores, memory_mb, executor_cores, initial_executors, port;
  std::optional<bool> supervised;
  std::vector<std::pair<std::string, int64_t>> resources;
  Command command;
};

Record ParseRecord(std::string_view bytes);

}  // namespace statefsck::spark
