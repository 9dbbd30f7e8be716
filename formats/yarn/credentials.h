#pragma once

#include <cstdint>
#include <string_view>

namespace statefsck::yarn {

// The result of deserializing credentials in Hadoop.
enum class Credentials : uint8_t {
  kReadable,
  kUnreadable,      // An IOException, which recovery logs and ignores.
  kNegativeLength,  // An uncaught runtime exception.
};

// The credentials of an attempt without Kerberos: no tokens and no secrets.
inline constexpr std::string_view kEmptyCredentials{"HDTS\0\0\0", 7};

Credentials InspectCredentials(std::string_view bytes);

}  // namespace statefsck::yarn
