// A truncated or malformed response must never be accepted as valid.
#include <gmock/gmock.h>

#include "formats/checksum.h"
#include "formats/hdfs/transfer.h"
#include "formats/zookeeper/protocol.h"
#include "tests/support/files.h"

namespace statefsck::test {
namespace {

// Encodes `block` as a DataNode's read response, in packets of two chunks.
std::string EncodeBlockResponse(std::string_view block, int checksum_kind) {
  constexpr size_t kChunkSize = 16;
  hdfs::pb::Outcome outcome;
  outcome.set_error(0);
  outcome.mutable_start()->mutable_sums()->set_kind(checksum_kind);
  outcome.mutable_start()->mutable_sums()->set_chunk_size(kChunkSize);
  std::string response = static_cast<char>(outcome.ByteSizeLong()) + outcome.SerializeAsString();
  hdfs::pb::PacketHeader header;
  for (size_t offset = 0; !header.is_last(); offset += header.size()) {
    const std::string_view data = block.substr(offset, 2 * kChunkSize);
    std::string checksums;
    for (size_t position = 0; position < data.size(); position += kChunkSize)
      AppendBigEndian(checksums, (checksum_kind == 1 ? ComputeCrc32 : ComputeCrc32c)(
                                     data.substr(position, kChunkSize), 0));
    header.set_offset(static_cast<int64_t>(offset));
    header.set_size(static_cast<int32_t>(data.size()));
    header.set_is_last(data.empty());
    AppendBigEndian(response,
                    static_cast<uint32_t>(sizeof(uint32_t) + checksums.size() + data.size()));
    AppendBigEndian(response, static_cast<uint16_t>(header.ByteSizeLong()));
    ((response += header.SerializeAsString()) += checksums) += data;
  }
  return response;
}

std::optional<std::string> DecodeBlockResponse(std::string_view response, size_t length) {
  ByteReader in(response);
  return hdfs::DecodeBlock([&](size_t count) { return in.Take(count); }, length);
}

TEST(BlockResponseTest, AcceptsOnlyCompleteVerifiedBlock) {
  const std::string block =
      "Seventy-five bytes, which make two packets that are full and one of eleven.";
  for (const int kind : {1, 2}) {
    const std::string response = EncodeBlockResponse(block, kind);
    EXPECT_EQ(DecodeBlockResponse(response, block.size()), block);
    EXPECT_EQ(DecodeBlockResponse(response, block.size() - 1), std::nullopt);
    EXPECT_EQ(DecodeBlockResponse(response, block.size() + 1), std::nullopt);
    for (size_t position = 0; position < response.size(); ++position) {
      ASSERT_EQ(DecodeBlockResponse(response.substr(0, position), block.size()), std::nullopt)
          << position;
      for (int bit = 0; bit < 8; ++bit)
        ASSERT_EQ(
            DecodeBlockResponse(FlipBit(response, position, bit), block.size()).value_or(block),
            block)
            << position;
    }
  }
  EXPECT_EQ(DecodeBlockResponse(EncodeBlockResponse(block, 0), block.size()), std::nullopt);
}

TEST(ZooKeeperResponseTest, ReportsTruncatedResponseAsMalformed) {
  using zookeeper::Status;
  std::string response(16, '\0');
  const auto append_part = [&](int32_t type) {
    AppendBigEndian(response, type);
    response += std::string(5, '\0');
  };
  append_part(-1);
  AppendBigEndian(response, static_cast<int32_t>(Status::kNoNode));
  const size_t first_response_end = response.size();
  append_part(static_cast<int32_t>(zookeeper::ReadOpCode::kData));
  zookeeper::AppendBuffer(response, "data");
  response += std::string(68, '\0');
  const std::vector<zookeeper::Query> queries(2, {zookeeper::ReadOpCode::kData, "node"});
  EXPECT_EQ(DecodeReadResponses(response, queries)[1].data, "data");
  EXPECT_EQ(DecodeReadResponses("", queries)[1].status, Status::kConnectionLost);
  for (size_t size = 1; size < response.size(); ++size) {
    const auto responses = DecodeReadResponses(std::string_view(response).substr(0, size), queries);
    ASSERT_EQ(responses[0].status, size < first_response_end ? Status::kMalformed : Status::kNoNode)
        << size;
    ASSERT_EQ(responses[1].status, Status::kMalformed) << size;
  }
}

}  // namespace
}  // namespace statefsck::test
