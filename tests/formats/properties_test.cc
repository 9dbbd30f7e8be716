// Encoding round trips for seeded random values.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <random>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"
#include "formats/time.h"
#include "formats/yarn/delegation.h"
#include "formats/yarn/ids.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/log.h"
#include "formats/zookeeper/snapshot.h"
#include "tests/support/files.h"

namespace statefsck::test {
namespace {

class RoundTripTest : public testing::Test {
 protected:
  // Returns a random integer of random bit width.
  int64_t GenerateInteger() { return static_cast<int64_t>(random_()) >> random_() % 64; }
  std::string GenerateBytes(size_t max_size) {
    std::string bytes(random_() % (max_size + 1), '\0');
    std::ranges::generate(bytes, [&] { return static_cast<char>(random_()); });
    return bytes;
  }

  std::mt19937_64 random_{1};
};

TEST_F(RoundTripTest, AttemptIdIsExactOnlyIfItFormatsToSameText) {
  const std::array parts = {
      "0",          "1",       "01",   "0001",  "00001",         "10000",
      "000001",     "1000000", "+001", "-001",  "-000",          "2147483647",
      "2147483648", "",        "1x",   "0001_", "1790000000000", "9223372036854775807"};
  int exact_count = 0;
  for (const char* time : parts) {
    for (const char* app : parts) {
      for (const char* number : parts) {
        const std::string text = fmt::format("appattempt_{}_{}_{}", time, app, number);
        bool is_exact = false;
        const auto id = yarn::ParseAttemptId(text, &is_exact);
        ASSERT_EQ(id.has_value(), yarn::ParseJavaInteger<int64_t>(time) &&
                                      yarn::ParseJavaInteger<int32_t>(app) &&
                                      yarn::ParseJavaInteger<int32_t>(number))
            << text;
        ASSERT_EQ(is_exact, id && ToString(*id) == text) << text;
        exact_count += is_exact ? 1 : 0;
      }
    }
  }
  EXPECT_GT(exact_count, 100);
}

TEST_F(RoundTripTest, PreservesKeysIdsAndTimes) {
  for (int i = 0; i < 2000; ++i) {
    yarn::pb::DelegationKey key;
    key.set_id(static_cast<int32_t>(GenerateInteger()));
    key.set_expires(GenerateInteger());
    key.set_key(GenerateBytes(300));
    yarn::pb::DelegationKey parsed;
    ASSERT_FALSE(yarn::ParseDelegationKey(yarn::Serialized(key), parsed));
    ASSERT_EQ(parsed.SerializeAsString(), key.SerializeAsString());
    const yarn::AttemptId id{{GenerateInteger(), static_cast<int32_t>(GenerateInteger())},
                             static_cast<int32_t>(GenerateInteger())};
    ASSERT_EQ(yarn::ParseAttemptId(ToString(id)), id);
    const auto time = static_cast<int64_t>(random_() % 250'000'000'000) * 1000;
    ASSERT_EQ(ParseTime(FormatTime(time)), time);
  }
}

TEST_F(RoundTripTest, SidecarCorrectsAnyFlippedBit) {
  for (int i = 0; i < 300; ++i) {
    const std::string data = GenerateBytes(2000) + "x";
    const std::string sidecar = MakeSidecar(data);
    const std::string flipped = FlipBit(data, random_() % data.size(), random_() % 8);
    ASSERT_EQ(VerifySidecar(flipped, sidecar), Checksum::kFails);
    ASSERT_EQ(CorrectFlippedBit(flipped, sidecar), data);
  }
}

TEST_F(RoundTripTest, PreservesTreeThroughLogAndSnapshot) {
  using namespace zookeeper;
  for (int round = 0; round < 50; ++round) {
    Tree written;
    written.AddBuiltInZnodes();
    Tree replayed = written;
    std::vector<Transaction> transactions;
    for (int zxid = 1; zxid < 100; ++zxid) {
      const std::string& parent =
          std::next(written.GetNodes().begin(), random_() % written.GetNodes().size())->first;
      Operation operation{Type::kCreate, written.Keep(JoinPath(parent, std::to_string(zxid))),
                          written.Keep(GenerateBytes(50)), GetOpenAcl()};
      if (random_() % 3 == 0)
        operation = {Type::kSetData, written.Keep(parent), std::nullopt, "", zxid};
      written.Apply(transactions.emplace_back(1, zxid, GenerateInteger(), operation.type,
                                              std::vector{operation}));
    }
    const std::string log = EncodeLog(transactions);
    ReadLog(
        log, [&](const Transaction& transaction) { replayed.Apply(transaction); },
        [](LogDamage) { ADD_FAILURE(); });
    ASSERT_EQ(replayed.ComputeDigest(), written.ComputeDigest());
    const std::string snapshot = EncodeSnapshot(written);
    Tree loaded;
    ASSERT_TRUE(ParseSnapshot(snapshot, loaded, [](size_t) {}).sealed);
    ASSERT_EQ(loaded.ComputeDigest(), written.ComputeDigest());
  }
}

}  // namespace
}  // namespace statefsck::test
