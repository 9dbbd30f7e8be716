#pragma once

#include "scanners/sources/store_kind.h"

namespace statefsck::yarn {

extern const StoreKind kStoreKind;

}  // namespace statefsck::yarn
