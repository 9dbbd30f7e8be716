#pragma once

#include <string>

#include "repair/execution/copy_access.h"

namespace statefsck {

// Writes `content`, the result of `plan` on `original`, as a new store and returns its path.
// `destination` must be absent or empty. No daemon can start from it until it is complete.
std::string WriteNewStore(const Store& original, const Plan& plan, const Source& content,
                          const std::string& destination, const CopyAccess& access);

// The name of the directory that holds a local store of `kind` on `backend`.
std::string_view GetRootDirectoryName(const StoreKind& kind, Backend backend);

// Throws an Error that names `option` if `path` is inside `store`.
void RequireOutside(const Store& store, const std::string& path, std::string_view option);

}  // namespace statefsck
