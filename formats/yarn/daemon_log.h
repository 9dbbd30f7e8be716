#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/yarn/ids.h"

namespace statefsck::yarn {

// Evidence parsed from ResourceManager logs. A log can contain records in hex, including secrets,
// so only ids, class names, queue names and store paths are retained.
struct DaemonLog {
  struct Failure {
    std::string exception;  // The class of the root cause.
    std::string path;       // Relative to the store root; empty if the exception names no path.
    std::string methods;    // The methods in the stack trace.
    std::optional<AppId> recovering;
  };

  // Parses `text`. Returns false if it contains no ResourceManager log line.
  bool Add(std::string_view text);

  std::map<AppId, std::string> queues;  // The last logged queue of each app.
  int64_t max_observed_epoch = 0;
  std::optional<Failure> failure;  // The most recent recovery failure.
};

// Returns the maximum epoch of the container ids in `text`, ignoring epochs above `max_epoch`.
int64_t FindMaxEpoch(std::string_view text, int64_t max_epoch);

// Bounds epochs from corruptible or app-controlled data, so that later restarts cannot overflow.
inline constexpr int64_t kMaxPlausibleEpoch = kEpochLimit / 2;

}  // namespace statefsck::yarn
