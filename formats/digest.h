#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace statefsck {

inline constexpr size_t kSha256Size = 32;

// Returns the binary digest of kSha256Size bytes.
std::string ComputeSha256(std::string_view bytes);

std::string EncodeHex(std::string_view bytes);
std::string EncodeBase64(std::string_view bytes);
std::optional<std::string> DecodeBase64(std::string_view text);

}  // namespace statefsck
