#pragma once

#include "scanners/core/source.h"
#include "scanners/queries/diff.h"

namespace statefsck::yarn {

// Returns digests of the records that the RM would load, identified by path. Large records are
// hashed without decoding.
RecordDigestSet ComputeRecordDigests(const Source& store);

}  // namespace statefsck::yarn
