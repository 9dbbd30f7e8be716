#include "tests/fuzz/targets.h"

#include <google/protobuf/stubs/logging.h>

#include "formats/checksum.h"
#include "formats/hadoop/checksum_file.h"
#include "formats/hdfs/shell_output.h"
#include "formats/hdfs/transfer.h"
#include "formats/leveldb/record_log.h"
#include "formats/leveldb/table.h"
#include "formats/yarn/credentials.h"
#include "formats/yarn/daemon_log.h"
#include "formats/yarn/delegation.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/exports.h"
#include "formats/zookeeper/log.h"
#include "formats/zookeeper/protocol.h"
#include "formats/zookeeper/snapshot.h"
#include "repair/core/change.h"
#include "repair/core/plan.h"
#include "repair/journal/journal_directory.h"
#include "repair/journal/plan_file.h"
#include "scanners/core/error.h"
#include "scanners/queries/id_list.h"
#include "scanners/spark/records.h"
#include "scanners/yarn/records.h"
#include "tests/support/files.h"

namespace statefsck::test {
namespace {

void RequireTrue(bool condition) {
  if (!condition) std::abort();
}

void FuzzWritables(std::string_view bytes) {
  yarn::pb::DelegationKey key;
  yarn::pb::DelegationKey reparsed;
  if (!yarn::ParseDelegationKey(bytes, key))
    RequireTrue(!yarn::ParseDelegationKey(yarn::Serialized(key), reparsed) &&
                reparsed.key() == key.key());
  yarn::pb::Token token;
  yarn::ParseToken(bytes, token);
  yarn::InspectCredentials(bytes);
  CorrectFlippedBit(bytes.substr(bytes.size() / 4), bytes.substr(0, bytes.size() / 4));
  VerifySidecar(bytes, bytes);
  ByteReader packets(bytes);
  const auto block = hdfs::DecodeBlock([&](size_t count) { return packets.Take(count); }, 8);
  RequireTrue(!block || block->size() == 8);
}

// The first byte selects the parser for the remaining bytes.
void FuzzSalvage(std::string_view bytes) {
  constexpr std::array kPaths = {
      "RMAppRoot/application_1_0001", "RMAppRoot/application_1_0001/appattempt_1_0001_000001",
      "AMRMTokenSecretManagerRoot",   "ReservationSystemRoot/a/reservation_1_0001",
      "ProxyCARoot/caCert",           "ProxyCARoot/caPrivateKey"};
  const size_t parser_index =
      bytes.empty() ? 0 : static_cast<uint8_t>(bytes[0]) % (kPaths.size() + 2);
  bytes.remove_prefix(bytes.empty() ? 0 : 1);
  const ldb::KeyWriteCallback read_value = [](const ldb::KeyWrite& write) {
    ComputeCrc32(write.value.value_or(write.key));
  };
  if (parser_index == kPaths.size()) {
    std::vector<std::string> keys;
    RequireTrue(!ldb::VerifyTable(bytes, keys) ||
                ldb::SalvageTable(bytes, read_value).corrected_bits == 0);
    ldb::SalvageTable(bytes, read_value);
  } else if (parser_index > kPaths.size()) {
    ldb::ReadWriteLog(bytes, read_value);
    ldb::ParseManifest(bytes);
  } else {
    RequireTrue(DecodeRecord(yarn::GetLayout(Backend::kLevelDb),
                             {.path = kPaths.at(parser_index), .type = NODE_FILE, .data = bytes},
                             false)
                    .has_value());
  }
}

// A single transaction has no checksum, so it gives the fuzzer the most coverage.
void FuzzZooKeeper(std::string_view bytes) {
  using zookeeper::ReadOpCode;
  const std::array<zookeeper::Query, 3> queries = {
      {{ReadOpCode::kAcl}, {ReadOpCode::kData}, {ReadOpCode::kChildren}}};
  zookeeper::DecodeAcl(DecodeReadResponses(bytes, std::span(queries).first(1))[0].acl);
  RequireTrue(DecodeReadResponses(bytes, std::span(queries).last(2)).size() == 2);
  RequireTrue(zookeeper::DecodeWriteResponse(bytes, 3).second < 3);
  zookeeper::DecodeHandshake(bytes);
  zookeeper::Tree tree;
  tree.AddBuiltInZnodes();
  if (bytes.starts_with(zookeeper::kSnapshotMagic)) {
    ParseSnapshot(bytes, tree, [](size_t /*count*/) {});
  } else if (bytes.starts_with(zookeeper::kLogMagic)) {
    zookeeper::ReadLog(
        bytes,
        [&](const zookeeper::Transaction& logged_transaction) { tree.Apply(logged_transaction); },
        [](zookeeper::LogDamage /*damage*/) {});
  } else if (const auto transaction = zookeeper::ParseTransaction(bytes)) {
    tree.Apply(*transaction);
  } else if (ParseJsonExport(bytes, tree) == zookeeper::ExportParseStatus::kUnrecognizedFormat) {
    ParseFormatterText(bytes, tree);
  }
  for (const auto& [path, node] : tree.GetNodes()) zookeeper::DecodeAcl(node.acl);
  tree.ComputeDigest();
  zookeeper::Tree reparsed;
  RequireTrue(ParseSnapshot(EncodeSnapshot(tree), reparsed, [](size_t /*count*/) {}).sealed);
}

void FuzzJava(std::string_view bytes) {
  RequireTrue(
      spark::DecodeRecord({.path = "app_1", .type = NODE_FILE, .data = bytes}, false).has_value());
}

void FuzzEvidence(std::string_view bytes) {
  const std::string text = DecodeText(bytes).value_or("");
  hdfs::ShellOutput().Add(text);
  yarn::DaemonLog().Add(text);
  RequireTrue(EscapeControlCharacters(text).find_first_of("\n\x1b") == std::string::npos);
  try {
    ParseIdList(text, "ids",
                [](std::string_view id_text) { return yarn::ParseAppId(id_text).has_value(); });
  } catch (const Error& error) {
    RequireTrue(std::string_view(error.what()).starts_with("ids, line"));
  }
}

// The envelope checksum would reject nearly every input, so inputs also get a valid envelope.
void FuzzPlans(std::string_view bytes) {
  static const TemporaryDirectory directory;
  Plan plan;
  Journal journal;
  try {
    if (bytes.starts_with('{')) {
      WriteFile(directory / "plan", bytes);
    } else if (bytes.starts_with('j') &&
               journal.ParseFromArray(bytes.data() + 1, static_cast<int>(bytes.size() - 1))) {
      WriteFile(directory / "0001-applied.journal", EncodeEnvelope("journal", journal));
      const Changes changes =
          InvertChanges(JournalDirectory(directory.GetPath()).FindLatestRun()->journal.changes());
      return ForEachBatch(changes, [&](const ChangeBatch& batch) {
        for (const int i : batch)
          RequireTrue(changes[i].path().empty() || IsContainedPath(changes[i].path()));
      });
    } else if (DecodeEnvelope(bytes, "plan", plan) == EnvelopeStatus::kIntact ||
               plan.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
      WriteFile(directory / "plan", "");
      SavePlan(plan, directory / "plan");
    } else {
      return;
    }
    plan = LoadPlan(directory / "plan");
    for (const Step& step : plan.steps())
      RequireTrue(step.action() == ACTION_REWRITE_STORAGE || step.path().empty() ||
                  IsContainedPath(step.path()));
  } catch (const Error& error) {
    RequireTrue(std::string_view(error.what()).find(directory.GetPath()) != std::string_view::npos);
  }
}

}  // namespace

const std::map<std::string_view, void (*)(std::string_view)>& ListFuzzTargets() {
  google::protobuf::SetLogHandler(nullptr);
  static const std::map<std::string_view, void (*)(std::string_view)> targets = {
      {"writables", FuzzWritables}, {"salvage", FuzzSalvage},   {"zookeeper", FuzzZooKeeper},
      {"java", FuzzJava},           {"evidence", FuzzEvidence}, {"plans", FuzzPlans}};
  return targets;
}

}  // namespace statefsck::test
