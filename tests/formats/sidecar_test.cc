#include <gmock/gmock.h>

#include "formats/hadoop/checksum_file.h"
#include "tests/support/temporary_store.h"

namespace statefsck::test {
namespace {

class SidecarTest : public testing::Test {
 protected:
  TemporaryStore store_;
  std::string data_ = store_.Read(store_.App("running"));
  std::string sidecar_ = ReadFile(store_.GetFilePath(GetSidecarPath(store_.App("running"))));
};

TEST_F(SidecarTest, EncodingMatchesHadoop) { EXPECT_EQ(MakeSidecar(data_), sidecar_); }

TEST_F(SidecarTest, VerificationMatchesHadoop) {
  EXPECT_EQ(VerifySidecar(data_, sidecar_), Checksum::kMatches);
  EXPECT_EQ(VerifySidecar(data_.substr(0, 512), sidecar_), Checksum::kLongerThanData);
  EXPECT_EQ(VerifySidecar(data_.substr(0, 513), sidecar_), Checksum::kFails);
  EXPECT_EQ(VerifySidecar(data_, sidecar_.substr(0, 12)), Checksum::kFails);
  EXPECT_EQ(VerifySidecar(data_, sidecar_.substr(0, 7)), Checksum::kUnchecked);
  EXPECT_EQ(VerifySidecar(data_, "not a sidecar"), Checksum::kUnchecked);
}

TEST_F(SidecarTest, CorrectsOneFlippedBitButNotTwo) {
  for (size_t bit = 0; bit < data_.size() * 8; bit += 3) {
    const std::string flipped = FlipBit(data_, bit / 8, static_cast<int>(bit % 8));
    ASSERT_EQ(CorrectFlippedBit(flipped, sidecar_), data_) << bit;
    ASSERT_EQ(CorrectFlippedBit(FlipBit(flipped, (bit / 8 + 7) % data_.size()), sidecar_),
              std::nullopt)
        << bit;
  }
  EXPECT_EQ(CorrectFlippedBit(data_, FlipBit(sidecar_, 9)), data_);
}

}  // namespace
}  // namespace statefsck::test
