#pragma once

#include <functional>
#include <string>
#include <string_view>

// The decompression functions return false for a corrupt or truncated stream.
namespace statefsck {

using Sink = std::function<void(std::string_view part)>;

inline bool IsGzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }
bool DecompressGzip(std::string_view bytes, const Sink& sink);

// The snappy-java stream format, which differs from snappy's own framing format.
inline constexpr size_t kSnappyJavaHeaderSize = 16;
inline bool IsSnappyJava(std::string_view bytes) { return bytes.starts_with("\x82SNAPPY"); }
bool DecompressSnappyJava(std::string_view bytes, const Sink& sink);

// Decompresses one raw snappy `block` and appends it to `out`. This function and
// RequireWithinLimit() throw std::length_error if the size exceeds `max_size`.
bool AppendSnappyOutput(std::string_view block, size_t max_size, std::string& out);
void RequireWithinLimit(size_t size, size_t max_size);

}  // namespace statefsck
