// A reply is a pb::Outcome followed by packets; the last packet is empty. A packet contains the
// payload length, a length-prefixed header, a checksum for each chunk, and the chunks.
#include "formats/hdfs/transfer.h"

#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <google/protobuf/util/delimited_message_util.h>

#include "formats/byte_reader.h"
#include "formats/checksum.h"

namespace statefsck::hdfs {
namespace {

constexpr uint16_t kProtocolVersion = 28;
constexpr uint8_t kReadBlock = 81;

void AppendWithLength(std::string& out, const google::protobuf::MessageLite& message) {
  google::protobuf::io::StringOutputStream stream(&out);
  google::protobuf::util::SerializeDelimitedToZeroCopyStream(message, &stream);
}

bool ParseMessage(std::string_view bytes, google::protobuf::MessageLite& message) {
  return message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
}

bool VerifyChecksums(std::string_view data, ByteReader sums,
                     const pb::Outcome::Start::Sums& checksum_config) {
  const auto compute_checksum = checksum_config.kind() == 1 ? ComputeCrc32 : ComputeCrc32c;
  for (size_t chunk_offset = 0; chunk_offset < data.size();
       chunk_offset += checksum_config.chunk_size()) {
    if (sums.Read<uint32_t>() !=
        compute_checksum(data.substr(chunk_offset, checksum_config.chunk_size()), 0))
      return false;
  }
  return true;
}

}  // namespace

std::string EncodeBlockRequest(const pb::Block& block) {
  pb::ReadRequest request;
  *request.mutable_reader()->mutable_subject()->mutable_block() = block;
  request.mutable_reader()->set_name("statefsck");
  request.set_offset(0);
  request.set_length(block.length());
  // This status reports only that the read is finished, not that the checksums were verified.
  pb::Outcome read_status;
  read_status.set_error(0);
  std::string out;
  AppendBigEndian(out, kProtocolVersion);
  AppendBigEndian(out, kReadBlock);
  AppendWithLength(out, request);
  AppendWithLength(out, read_status);
  return out;
}

std::optional<std::string> DecodeBlock(const Stream& reply, uint64_t length) {
  // A successful pb::Outcome is short enough for a one-byte varint length.
  const auto outcome_size = ByteReader(reply(1)).Read<int8_t>();
  pb::Outcome outcome;
  if (outcome_size <= 0 || !ParseMessage(reply(outcome_size), outcome) || outcome.error() != 0)
    return std::nullopt;
  const pb::Outcome::Start::Sums& checksum_config = outcome.start().sums();
  if ((checksum_config.kind() != 1 && checksum_config.kind() != 2) ||
      checksum_config.chunk_size() == 0)
    return std::nullopt;
  std::string block;
  while (true) {
    ByteReader lengths(reply(sizeof(uint32_t) + sizeof(uint16_t)));
    const uint64_t payload_size = uint64_t{lengths.Read<uint32_t>()} - sizeof(uint32_t);
    pb::PacketHeader header;
    if (!ParseMessage(reply(lengths.Read<uint16_t>()), header)) return std::nullopt;
    const auto size = static_cast<uint32_t>(header.size());
    const uint64_t chunks =
        (uint64_t{size} + checksum_config.chunk_size() - 1) / checksum_config.chunk_size();
    if (size > length - block.size() || payload_size != size + chunks * sizeof(uint32_t))
      return std::nullopt;
    if (size == 0)
      return header.is_last() && block.size() == length ? std::optional(block) : std::nullopt;
    const std::string_view payload = reply(payload_size);
    if (payload.size() != payload_size || header.offset() != std::ssize(block)) return std::nullopt;
    const std::string_view data = payload.substr(payload_size - size);
    if (!VerifyChecksums(data, ByteReader(payload.substr(0, payload_size - size)), checksum_config))
      return std::nullopt;
    block += data;
  }
}

}  // namespace statefsck::hdfs
