#pragma once

#include "scanners/core/source.h"

namespace statefsck {

// Loads a tar or zip archive into memory, without macOS metadata entries. Returns null if `file` is
// not an archive. Throws if it is truncated or corrupt, since a partial backup cannot be checked.
// `compressed_size` is the size on disk, which limits the decompressed size.
std::shared_ptr<const Source> OpenArchive(const std::shared_ptr<const Blob>& file,
                                          size_t compressed_size, const std::string& path);

}  // namespace statefsck
