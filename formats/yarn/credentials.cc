#include "formats/yarn/credentials.h"

#include <google/protobuf/util/delimited_message_util.h>

#include "formats/yarn/records.pb.h"
#include "formats/yarn/writable.h"

namespace statefsck::yarn {

Credentials InspectCredentials(std::string_view bytes) {
  ByteReader in(bytes);
  if (in.Take(4) != "HDTS") return Credentials::kUnreadable;
  const auto format = in.Read<uint8_t>();
  if (format == 1) {
    const std::string_view payload = in.Take(in.GetRemaining());
    google::protobuf::io::CodedInputStream stream(reinterpret_cast<const uint8_t*>(payload.data()),
                                                  static_cast<int>(payload.size()));
    pb::Credentials message;
    return google::protobuf::util::ParseDelimitedFromCodedStream(&message, &stream, nullptr)
               ? Credentials::kReadable
               : Credentials::kUnreadable;
  }
  if (format != 0) return Credentials::kUnreadable;
  // Tokens have five length-prefixed parts each, and secrets two.
  for (const int64_t part_count : {5, 2}) {
    for (int64_t remaining = part_count * ReadVInt(in); remaining > 0 && in.IsOk(); --remaining) {
      const int32_t size = ReadVInt(in);
      if (in.IsOk() && size < 0) return Credentials::kNegativeLength;
      in.Take(size);
    }
  }
  return in.IsOk() ? Credentials::kReadable : Credentials::kUnreadable;
}

}  // namespace statefsck::yarn
