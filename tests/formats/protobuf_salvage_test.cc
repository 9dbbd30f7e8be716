#include "formats/yarn/protobuf_salvage.h"

#include <gmock/gmock.h>

#include <random>

#include "formats/yarn/delegation.h"
#include "formats/yarn/writable.h"
#include "tests/support/temporary_store.h"

namespace statefsck::test {
namespace {

using namespace std::string_literals;
using yarn::ParseRecord;

TEST(ParseRecordTest, AcceptsThePaddedTagsAndLengthsThatOnlyJavaAllows) {
  yarn::pb::App app;
  EXPECT_FALSE(ParseRecord("\x9a\x80\x80\x80\x80\x80\x00\x83\x80\x80\x80\x80\x00"s + "etl", app));
  EXPECT_EQ(app.user(), "etl");
}

TEST(ParseRecordTest, AcceptsInvalidUtf8UnknownFieldsAndUnknownEnums) {
  yarn::pb::App app;
  EXPECT_FALSE(ParseRecord("\x1a\x01\xff\x28\x63\xa3\x06\x08\x01\xa4\x06", app));
  EXPECT_EQ(app.user(), "\xff");
  EXPECT_FALSE(app.has_state());
}

TEST(ParseRecordTest, RejectsZeroTagsStrayGroupEndsAndMissingRequiredFields) {
  yarn::pb::App app;
  for (const std::string& bytes :
       {"\x08\x01\x00"s, "\x08\x01\x0c"s, "\x08\x01\x42\x00"s, "\x08\x01\x0e"s}) {
    EXPECT_TRUE(ParseRecord(bytes, app)) << testing::PrintToString(bytes);
    EXPECT_EQ(app.submitted(), 1);
  }
}

TEST(ParseRecordTest, LeavesNewerFieldsUnparsedFor27) {
  yarn::pb::App app;
  EXPECT_TRUE(ParseRecord("\x42\x01\x0f", app, yarn::Release::k3_3));
  EXPECT_FALSE(ParseRecord("\x42\x01\x0f", app, yarn::Release::k2_7));
}

TEST(ParseRecordTest, RejectsGroupsNestedPastTheLimit) {
  yarn::pb::App app;
  EXPECT_TRUE(ParseRecord(std::string(100000, '\x7b'), app));
}

TEST(ParseRecordTest, SalvagesOnlyOriginalValuesFromEveryPrefix) {
  const TemporaryStore store;
  const std::string bytes = store.Read(store.App("running"));
  const auto complete_app = store.DecodeMessage<yarn::pb::App>(store.App("running"));
  for (size_t size = 0; size < bytes.size(); ++size) {
    yarn::pb::App app;
    if (const auto error = ParseRecord(bytes.substr(0, size), app)) {
      EXPECT_TRUE(error->cut) << size;
      EXPECT_LE(error->offset, size);
    }
    EXPECT_THAT(app.submission().name(), testing::AnyOf("", complete_app.submission().name()));
    EXPECT_EQ(app.submission().has_queue(), size > bytes.find("default") + 6) << size;
  }
}

TEST(ParseRecordTest, SalvagesFieldsAfterCorruptNestedMessage) {
  const TemporaryStore store;
  std::string bytes = store.Read(store.App("running"));
  bytes.replace(bytes.size() / 2, 300, 300, '\0');
  yarn::pb::App app;
  const auto error = ParseRecord(bytes, app);
  ASSERT_TRUE(error);
  EXPECT_EQ(error->field, yarn::pb::App::kSubmissionFieldNumber);
  EXPECT_EQ(app.user(), "etl");
}

TEST(WritableTest, MatchesHadoopsEncodingAndRoundTrips) {
  std::string bytes;
  for (const int64_t value : {127, 128, -112, -113, 65536}) yarn::AppendVLong(bytes, value);
  EXPECT_EQ(bytes, "\x7f\x8f\x80\x90\x87\x70\x8d\x01\x00\x00"s);
  std::mt19937_64 random(1);
  for (int i = 0; i < 2000; ++i) {
    const int64_t value = static_cast<int64_t>(random()) >> (i % 64);
    bytes.clear();
    yarn::AppendVLong(bytes, value);
    ByteReader in(bytes);
    EXPECT_EQ(yarn::ReadVLong(in), value);
    EXPECT_EQ(in.GetRemaining(), 0);
  }
}

TEST(DelegationKeyTest, IsRewrittenByteForByte) {
  const TemporaryStore store;
  const std::string bytes = store.Read(store.GetCanonicalPath(yarn::Kind::kKey, 2));
  yarn::pb::DelegationKey key;
  ASSERT_FALSE(yarn::ParseDelegationKey(bytes, key));
  EXPECT_EQ(key.id(), 2);
  EXPECT_EQ(yarn::Serialized(key), bytes);
}

TEST(TokenTest, ParsesSixteenZeroBytesAsOldFormat) {
  yarn::pb::Token token;
  EXPECT_FALSE(yarn::ParseToken(std::string(16, '\0'), token));
  EXPECT_TRUE(yarn::ParseToken(std::string(15, '\0'), token));
}

}  // namespace
}  // namespace statefsck::test
