// Defects in the AMRM key, delegation keys and tokens, reservations and the proxy CA.
#include "formats/byte_reader.h"
#include "formats/yarn/delegation.h"
#include "formats/yarn/writable.h"
#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

std::string EncodeOldToken(const yarn::pb::Token& token) {
  const auto& id = token.identifier();
  std::string bytes(1, '\0');
  for (const std::string& text : {id.owner(), id.renewer(), id.real_user()}) {
    yarn::AppendVLong(bytes, std::ssize(text));
    bytes += text;
  }
  for (const int64_t number :
       {id.issued(), id.valid_at_most_until(), int64_t{id.sequence()}, int64_t{id.key_id()}}) {
    yarn::AppendVLong(bytes, number);
  }
  AppendBigEndian(bytes, token.expires());
  return bytes;
}

}  // namespace

std::vector<Defect> ListSecretDefects() {
  using StoreRef = const TemporaryStore&;
  using yarn::Kind;
  namespace pb = yarn::pb;
  const auto token = [](StoreRef store) { return store.GetCanonicalPath(Kind::kToken, 1); };
  const auto get_used_key_path = [=](StoreRef store) {
    return store.GetCanonicalPath(
        Kind::kKey, store.DecodeMessage<pb::Token>(token(store)).identifier().key_id());
  };
  const auto edit_key = [=](void (*edit)(pb::DelegationKey&)) {
    return [=](StoreRef store) {
      pb::DelegationKey key;
      yarn::ParseDelegationKey(store.Read(get_used_key_path(store)), key);
      edit(key);
      store.ReplaceEntry(get_used_key_path(store), yarn::Serialized(key));
    };
  };
  const auto empty_token = [=](StoreRef store) { store.ReplaceEntry(token(store), ""); };
  // Removes the identifier's last two bytes, which hold the master key id.
  const auto truncate_token_between_fields = [=](StoreRef store) {
    const std::string identifier = store.ReadTruncatedAfterField(token(store), 1);
    store.ReplaceEntry(token(store), identifier.substr(0, identifier.size() - 2));
  };
  const std::string certificate_path(yarn::kCaCertificatePath);
  const std::string ca_key_path(yarn::kCaKeyPath);
  return {
      {"AmKeyEmpty", kFiles, "blocker am-key-corrupt", "live",
       [](StoreRef store) { store.ReplaceEntry(store.GetCanonicalPath(Kind::kAmKeys), ""); }},
      {"NextAmKeyEmpty", kFiles, "loss am-key-corrupt", "history",
       [](StoreRef store) {
         store.Change<pb::AmKeys>(store.GetCanonicalPath(Kind::kAmKeys),
                                  [](auto& record) { record.mutable_next()->set_id(1); });
       }},
      {"AmKeyWithoutBytesIn27", kOldFiles, "blocker am-key-corrupt", "live",
       [](StoreRef store) {
         store.Change<pb::AmKeys>(store.GetCanonicalPath(Kind::kAmKeys),
                                  [](auto& record) { record.mutable_current()->clear_key(); });
       }},
      {"AmKeyDeleted", kFiles, "blocker am-key-missing", "live",
       [](StoreRef store) { store.DeleteEntry(store.GetCanonicalPath(Kind::kAmKeys)); }},
      {"AmKeyNull", kZooKeeper, "blocker am-key-missing", "live",
       [](StoreRef store) { store.Write(store.GetCanonicalPath(Kind::kAmKeys), std::nullopt); }},
      {"KeyEmpty", kFiles, "blocker key-corrupt", "live",
       [=](StoreRef store) { store.ReplaceEntry(get_used_key_path(store), ""); }},
      {"KeyNull", kZooKeeper, "loss key-corrupt", "live",
       [=](StoreRef store) {
         store.Write(get_used_key_path(store), std::nullopt);
         store.DiscardHistory();
       }},
      {"KeyWithoutBytes", kFiles, "blocker key-corrupt", "live",
       edit_key([](pb::DelegationKey& key) { key.clear_key(); })},
      {"KeyWithAnotherId", kFiles, "loss record-misplaced", "none",
       edit_key([](pb::DelegationKey& key) { key.set_id(77); })},
      {"KeyDeleted", kFiles, "loss key-missing", "live",
       [=](StoreRef store) { store.DeleteEntry(get_used_key_path(store)); }},
      {"KeyRenamed", kFiles, "loss record-misplaced", "none",
       [=](StoreRef store) {
         store.Write(get_used_key_path(store) + ".bak", store.Read(get_used_key_path(store)));
         store.DeleteEntry(get_used_key_path(store));
       }},
      {"TokenEmpty", kFiles, "blocker token-corrupt", "live", empty_token},
      {"TokenEmptyIn27", kOldFiles, "loss token-corrupt", "live", empty_token},
      {"TokenNull", kSplitZooKeeper, "loss token-corrupt", "live",
       [=](StoreRef store) {
         store.Write(token(store), std::nullopt);
         store.DiscardHistory();
       }},
      {"TokenCutBetweenFields", kFiles, "blocker token-corrupt", "live",
       truncate_token_between_fields},
      {"TokenCutBetweenFieldsIn27", kOldFiles, "loss token-corrupt", "live",
       truncate_token_between_fields},
      {"OldTokenIn27", kOldFiles, "blocker token-corrupt", "none",
       [=](StoreRef store) {
         store.ReplaceEntry(token(store),
                            EncodeOldToken(store.DecodeMessage<pb::Token>(token(store))));
       }},
      {"OldTokenAsTmp", kFiles, "loss record-uncommitted", "none",
       [=](StoreRef store) {
         store.Write(token(store) + ".tmp",
                     EncodeOldToken(store.DecodeMessage<pb::Token>(token(store))));
         store.DeleteEntry(token(store));
       }},
      {"RenewerWithTwoRealms", kFiles, "blocker token-corrupt", "live",
       [=](StoreRef store) {
         store.Change<pb::Token>(
             token(store), [](auto& record) { record.mutable_identifier()->set_renewer("a@b@c"); });
       }},
      {"TokenWithoutRenewalDate", kFiles, "loss token-incomplete", "none",
       [=](StoreRef store) {
         store.ReplaceEntry(token(store), store.ReadTruncatedAfterField(token(store), 1));
       }},
      {"TokenCopiedToBak", kFiles, "loss record-misplaced", "none",
       [=](StoreRef store) { store.Write(token(store) + ".bak", store.Read(token(store))); }},
      {"SequenceShort", kLevelDb, "blocker sequence-corrupt", "none",
       [](StoreRef store) { store.ReplaceEntry(store.GetCanonicalPath(Kind::kSequence), "ab"); }},
      {"LastTokenCancelled", kFiles, "notice sequence-may-collide", "",
       [](StoreRef store) { store.DeleteEntry(store.GetCanonicalPath(Kind::kToken, 8)); }},
      {"ReservationGarbage", kFiles, "blocker reservation-corrupt", "history",
       [](StoreRef store) { store.ReplaceEntry(store.FindReservationPath(), "\x0f"); }},
      {"ReservationEmpty", kFiles, "loss reservation-corrupt", "history",
       [](StoreRef store) { store.ReplaceEntry(store.FindReservationPath(), ""); }},
      {"CertificateEmpty", kFiles, "blocker proxy-ca-corrupt", "history",
       [=](StoreRef store) { store.ReplaceEntry(certificate_path, ""); }},
      {"CaKeyWithAWrongPrime", kFiles, "blocker proxy-ca-corrupt", "history",
       [=](StoreRef store) {
         store.ReplaceEntry(ca_key_path, FlipBit(store.Read(ca_key_path), 620));
       }},
      {"CertificateDeleted", kFiles, "loss proxy-ca-incomplete", "history",
       [=](StoreRef store) { store.DeleteEntry(certificate_path); }},
      {"CaKeyOfAnotherCertificate", kFiles, "loss proxy-ca-incomplete", "history",
       [=](StoreRef store) {
         store.ReplaceEntry(ca_key_path, TemporaryStore("hadoop-3.3-filesystem").Read(ca_key_path));
       }},
  };
}

}  // namespace statefsck::test
