#pragma once

#include <google/protobuf/message_lite.h>

#include <string>
#include <string_view>

// The container of plans and journals: a line "statefsck KIND VERSION", one protobuf message, and
// the SHA-256 of both.
namespace statefsck {

enum class EnvelopeStatus { kIntact, kOtherKind, kNewerVersion, kCorrupt };

std::string EncodeEnvelope(std::string_view kind, const google::protobuf::MessageLite& message);

// Parses into `message` only if the checksum, kind and version are valid.
EnvelopeStatus DecodeEnvelope(std::string_view bytes, std::string_view kind,
                              google::protobuf::MessageLite& message);

}  // namespace statefsck
