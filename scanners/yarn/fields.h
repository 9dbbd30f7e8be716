#pragma once

#include <google/protobuf/message.h>

#include <string>

#include "scanners/core/record_table.h"

namespace statefsck::yarn {

// Returns the fields that are set, ordered by field number. Secrets and unknown fields show only
// their size, unless `with_secrets`.
Field::Group BuildFields(const google::protobuf::Message& message, bool with_secrets);

// Returns the placeholder for a secret of `size` bytes.
std::string FormatRedactedSecret(size_t size);

}  // namespace statefsck::yarn
