#pragma once

#include <sys/stat.h>

#include "scanners/discovery/store.h"

namespace statefsck {

// The owner and the maximum permissions of a local copy of a store.
struct CopyAccess {
  // Has a uid and a gid, unless the copy belongs to the calling user.
  Metadata owner;
  mode_t mode_mask = S_IRWXU;
};

// The copy belongs to the owner of `source`, and is accessible only to users who can reach
// `source`. Where that owner is unknown, or is the user of another server than the one that reads
// `backend`, an existing `destination` directory supplies the owner.
CopyAccess ComputeCopyAccess(const Store& source, Backend backend, const std::string& destination);

// Whether the permissions of `source` let every user read its files. False if they are unknown.
bool IsWorldReadable(const Store& source);

// The name of the user who owns `source`. Empty if it is unknown or root.
std::string FindOwnerName(const Store& source);

}  // namespace statefsck
