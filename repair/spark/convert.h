#pragma once

#include "scanners/sources/memory.h"
#include "scanners/spark/inventory.h"

namespace statefsck::spark {

// Adds the records to `copy` in the layout of its backend. Leader election znodes are not copied.
void Convert(const Source& store, const Inventory& inventory, MemorySource& copy);

}  // namespace statefsck::spark
