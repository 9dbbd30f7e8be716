#pragma once

#include <string>
#include <string_view>

namespace statefsck {

// A fast filter. If it returns false, RedactCredentials() returns `text` unchanged.
bool MayContainCredentials(std::string_view text);

// Returns `text` with "(hidden)" in place of URL user info, and of each value whose name marks it
// as a credential: "password=...", "secret.key: ...", "--token ...", "Authorization: Bearer ...".
std::string RedactCredentials(std::string_view text);

}  // namespace statefsck
