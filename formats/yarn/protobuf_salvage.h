#pragma once

#include <google/protobuf/message.h>

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/yarn/release.h"

namespace statefsck::yarn {

// The location of the first parse error in a record.
struct ParseError {
  uint32_t offset = 0;  // The offset of the first field that cannot be parsed completely.
  uint16_t field = 0;   // The number of the top-level field that contains or precedes `offset`.
  bool cut = false;     // The record is truncated rather than malformed.
};

// Parses a protobuf record. Returns nullopt if and only if the Java parser of `release` accepts it.
// Otherwise `message` contains the salvaged fields: the complete ones before the error and, if the
// error is inside a nested message with a valid length, those after that message.
std::optional<ParseError> ParseRecord(std::string_view bytes, google::protobuf::Message& message,
                                      Release release = Release::k3_5);

// Returns the first length-delimited field `number` of `message`; empty if there is none.
std::string_view FindLengthDelimitedField(std::string_view message, int number);

// Returns whether `text` contains non-text control bytes, as when a corrupt length makes it overrun
// into the following fields, which may be secret.
bool ContainsProtobufFraming(std::string_view text);

}  // namespace statefsck::yarn
