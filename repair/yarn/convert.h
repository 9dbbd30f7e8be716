#pragma once

#include "scanners/sources/memory.h"
#include "scanners/yarn/rules.h"

namespace statefsck::yarn {

struct CopyOptions {
  bool with_sidecars = false;
  bool is_historical = false;  // The copy gets the highest epoch in the revision history.
};

// Adds the entries of `store` to `copy`. For the same backend, copies every entry unchanged. For
// another backend, converts the records, which must be valid, to that backend's layout.
void CopyTo(MemorySource& copy, const Source& store, const CheckResult& check_result,
            const Settings& settings, CopyOptions options);

}  // namespace statefsck::yarn
