#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <stdexcept>
#include <system_error>

namespace statefsck {

// An operation failed. The message is one line that names the cause. Store corruption is never an
// Error: it is a value, and is reported as a finding.
class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

// The location holds a kind of store that statefsck does not support, not a corrupt one.
class UnsupportedStoreError : public Error {
 public:
  using Error::Error;
};

// The message for std::bad_alloc.
inline constexpr const char* kOutOfMemoryMessage =
    "out of memory; raise the limit (ulimit -v, or the container's)";

inline std::string GetErrnoMessage() { return std::generic_category().message(errno); }

}  // namespace statefsck
