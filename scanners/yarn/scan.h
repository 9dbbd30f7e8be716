#pragma once

#include "scanners/sources/overlay.h"
#include "scanners/yarn/inventory.h"
#include "scanners/yarn/settings.h"

namespace statefsck::yarn {

// Reads, verifies and decodes every entry of a store, in parallel.
Inventory Scan(const Source& store, const Settings& settings);

// Equivalent to Scan(result), given the inventory `base` of the overlay's underlying source.
Inventory Rescan(const Inventory& base, const OverlaySource& result, const Settings& settings);

}  // namespace statefsck::yarn
