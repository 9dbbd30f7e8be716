#pragma once

#include <cstdint>

#include "scanners/yarn/inventory.h"

// Store-wide values computed from an Inventory.
namespace statefsck::yarn {

struct AppCounts {
  size_t all = 0;
  size_t running = 0;
  size_t unknown = 0;  // Apps too damaged to determine their run state.
};
AppCounts CountApps(const Inventory& store);

// The highest epoch in the id of a stored container, or -1.
int64_t GetMaxContainerEpoch(const Inventory& store);

// The highest sequence number of a stored token, or 0.
int32_t GetMaxTokenSequence(const Inventory& store);

// The ACL that most znodes have. Empty where none is known.
std::string_view FindCommonAcl(const Inventory& store);

// The releases that may have written the store last.
Releases FindWriterReleases(const Inventory& store);

}  // namespace statefsck::yarn
