#pragma once

#include <cstdint>
#include <string>

#include "formats/byte_reader.h"

// Hadoop's variable-length integers, which differ from protobuf varints.
namespace statefsck::yarn {

int64_t ReadVLong(ByteReader& in);
// Fails `in` if the value does not fit in int32_t.
int32_t ReadVInt(ByteReader& in);
void AppendVLong(std::string& out, int64_t value);

}  // namespace statefsck::yarn
