#include "formats/plan/envelope.h"

#include <fmt/format.h>

#include <stdexcept>

#include "formats/digest.h"
#include "formats/text.h"

namespace statefsck {

constexpr int kEnvelopeVersion = 1;

std::string EncodeEnvelope(std::string_view kind, const google::protobuf::MessageLite& message) {
  std::string bytes = fmt::format("statefsck {} {}\n", kind, kEnvelopeVersion);
  if (!message.AppendToString(&bytes)) {
    throw std::length_error(fmt::format("the {} would be larger than its limit of 2 GiB", kind));
  }
  return bytes += ComputeSha256(bytes);
}

EnvelopeStatus DecodeEnvelope(std::string_view bytes, std::string_view kind,
                              google::protobuf::MessageLite& message) {
  if (bytes.size() < kSha256Size || bytes.size() > INT32_MAX) return EnvelopeStatus::kCorrupt;
  std::string_view body = bytes.substr(0, bytes.size() - kSha256Size);
  if (ComputeSha256(body) != bytes.substr(body.size())) return EnvelopeStatus::kCorrupt;
  if (!Consume(body, fmt::format("statefsck {} ", kind))) return EnvelopeStatus::kOtherKind;
  if (ParseInteger<int>(ConsumeUntil(body, '\n')) != kEnvelopeVersion)
    return EnvelopeStatus::kNewerVersion;
  const bool parsed = message.ParseFromArray(body.data(), static_cast<int>(body.size()));
  return parsed ? EnvelopeStatus::kIntact : EnvelopeStatus::kCorrupt;
}

}  // namespace statefsck
