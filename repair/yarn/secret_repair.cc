// Repairs keys, tokens, reservations and the proxy CA. These can rarely be rebuilt, so most are
// restored from an intact copy or removed.
#include <fmt/format.h>
#include <openssl/rand.h>

#include <mutex>

#include "formats/byte_reader.h"
#include "formats/path.h"
#include "formats/time.h"
#include "formats/yarn/delegation.h"
#include "formats/yarn/proxy_ca.h"
#include "repair/yarn/repair_context.h"
#include "scanners/core/error.h"
#include "scanners/yarn/inventory_summary.h"

namespace statefsck::yarn {
namespace {

template <typename Message>
bool IsCompleteRecord(std::string_view bytes) {
  Message message;
  return !ParseRecord(bytes, message) && IsComplete(message);
}

std::string GenerateRandomBytes(size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)) != 1) {
    throw Error("the system gives no random numbers for a new key");
  }
  return bytes;
}

bool MayBeValidToken(const Token& token, const Settings& settings) {
  return !token.is_complete || token.expires > settings.now;
}

bool IsValidKey(std::string_view bytes, int32_t id) {
  pb::DelegationKey key;
  return !ParseDelegationKey(bytes, key) && key.id() == id && !key.key().empty();
}

// For a key whose id differs from its name: returns it with `id` if only the id is corrupt, or
// nullopt if the record is another key's.
std::optional<std::string> RelabelKey(const RepairContext& context,
                                      const RecordCandidate& candidate, int32_t id) {
  pb::DelegationKey key;
  if (candidate.is_previous_version || ParseDelegationKey(candidate.bytes, key) ||
      key.key().empty() || Serialized(key) != candidate.bytes) {
    return std::nullopt;
  }
  for (const RecordCandidate& other :
       context.FindCandidates({.kind = Kind::kKey, .number = key.id()})) {
    if (other.bytes.ends_with(key.key())) return std::nullopt;
  }
  key.set_id(id);
  return Serialized(key);
}

// The password depends only on the identifier, so a complete identifier suffices to rebuild it.
std::optional<std::string> SalvageToken(const RepairContext& context,
                                        const RecordCandidate& candidate, int32_t sequence) {
  pb::Token token;
  const std::optional<ParseError> parse_error = ParseToken(candidate.bytes, token);
  if (!IsComplete(token.identifier()) ||
      (parse_error && !parse_error->cut && parse_error->field < 2))
    return std::nullopt;
  pb::Token::Identifier& identifier = *token.mutable_identifier();
  if (identifier.sequence() != sequence) {
    for (const RecordCandidate& other :
         context.FindCandidates({.kind = Kind::kToken, .number = identifier.sequence()})) {
      pb::Token original;
      ParseToken(other.bytes, original);
      if (original.identifier().issued() == identifier.issued()) return std::nullopt;
    }
    identifier.set_sequence(sequence);
  }
  if (!token.has_expires()) {
    token.set_expires(std::min(identifier.valid_at_most_until(), context.settings.now + kDayMs));
  }
  return token.SerializeAsString();
}

// The AM key and the delegation key both roll once a day from the RM's start.
bool HasNewestKey(const Source& backup, const Inventory& store) {
  int32_t max_key_id = 0;
  for (const Key* key : store.keys) max_key_id = std::max(max_key_id, key->path_info.number);
  return std::ranges::any_of(
      GetLayout(backup.GetBackend()).GetCanonicalPaths({.kind = Kind::kKey, .number = max_key_id}),
      [&](const std::string& canonical_path) { return Exists(backup.Read(canonical_path)); });
}

// Returns the ids of the delegation keys in the backups and in the store's revision history.
std::set<int32_t> FindKeyIdsInBackups(const RepairContext& context) {
  std::set<int32_t> ids;
  std::mutex mutex;
  const auto add_key = [&](const Source& source, std::string_view path) {
    const PathInfo path_info = GetLayout(source.GetBackend()).Locate(path, NODE_FILE);
    const std::scoped_lock lock(mutex);
    if (path_info.kind == Kind::kKey && path_info.is_canonical) ids.insert(path_info.number);
  };
  for (const Store& backup : context.repair_options.backups) {
    const Source& source = *backup.source;
    const std::string parent(GetParentPath(
        GetLayout(source.GetBackend()).GetCanonicalPaths({.kind = Kind::kKey}).back()));
    for (const Child& child : source.List(parent)) add_key(source, JoinPath(parent, child.name));
  }
  const Source& store = context.plan_builder.GetOriginal();
  store.WalkRevisions([&](const Revision& revision, const auto& /*file*/) {
    if (revision.data) add_key(store, revision.path);
  });
  return ids;
}

}  // namespace

void RepairAmKeys(const RepairContext& context) {
  const RecordId id{.kind = Kind::kAmKeys};
  const std::vector<RecordCandidate> candidates = context.FindCandidates(id);
  const auto is_valid = IsCompleteRecord<pb::AmKeys>;
  pb::AmKeys keys;
  // The stored current key is newer than any in a backup.
  for (const RecordCandidate& candidate : candidates) {
    if (candidate.is_previous_version) continue;
    if (is_valid(candidate.bytes))
      return context.WriteOrRemoveRecord(id, candidate.bytes, candidate.AssessRestoreLoss());
    pb::AmKeys salvaged;
    ParseRecord(candidate.bytes, salvaged);
    salvaged.clear_next();
    if (IsComplete(salvaged) && salvaged.current().has_id() && !IsComplete(keys)) {
      *keys.mutable_current() = salvaged.current();
    }
  }
  if (IsComplete(keys)) {
    return context.WriteOrRemoveRecord(
        id, keys.SerializeAsString(),
        {LOSS_HISTORY, "Keep the current key, which survives, and drop the rest."});
  }
  const size_t running_app_count =
      context.check_result.apps.running + context.check_result.apps.unknown;
  if (const auto candidate = std::ranges::find_if(candidates, is_valid, &RecordCandidate::bytes);
      candidate != candidates.end()) {
    LossAssessment assessment = candidate->AssessRestoreLoss();
    if (running_app_count > 0 && (candidate->backup == nullptr ||
                                  !HasNewestKey(*candidate->backup, context.GetInventory()))) {
      assessment.loss = LOSS_LIVE;
      assessment.reason +=
          " If the key has rolled since, the RM will refuse the masters of running apps.";
    }
    return context.WriteOrRemoveRecord(id, candidate->bytes, assessment);
  }
  keys.mutable_current()->set_id(ByteReader(GenerateRandomBytes(4)).Read<int32_t>());
  keys.mutable_current()->set_key(GenerateRandomBytes(8));
  context.WriteOrRemoveRecord(
      id, keys.SerializeAsString(),
      running_app_count == 0
          ? LossAssessment{.reason = "Write a new key. No app is running."}
          : LossAssessment{
                LOSS_LIVE,
                fmt::format("Write a new key. The RM will refuse the masters of "
                            "{} that may be running; each is retried if it has attempts left.",
                            FormatCount(running_app_count, "app"))});
}

void RepairKey(const RepairContext& context, int32_t id) {
  const RecordId record{.kind = Kind::kKey, .number = id};
  std::vector<std::string_view> alternate_paths;
  for (const Key* key : context.GetInventory().keys) {
    if (key->IsDecoded() && key->id == id) alternate_paths.push_back(key->path);
  }
  const std::vector<RecordCandidate> candidates = context.FindCandidates(record, alternate_paths);
  if (context.RestoreRecord(record, candidates,
                            [&](std::string_view bytes) { return IsValidKey(bytes, id); }))
    return;
  for (const RecordCandidate& candidate : candidates) {
    if (const auto bytes = RelabelKey(context, candidate, id)) {
      return context.WriteOrRemoveRecord(record, bytes,
                                         {.reason = "Give the key the id in its name."});
    }
  }
  Loss loss = LOSS_NONE;
  for (const Token* token : context.GetInventory().tokens) {
    if (!token->IsLoaded() || !token->is_complete || token->key_id != id) continue;
    const Loss token_loss = MayBeValidToken(*token, context.settings) ? LOSS_LIVE : LOSS_HISTORY;
    loss = std::max(loss, token_loss);
    context.plan_builder.Remove(
        token->path, {token_loss, fmt::format("This token of {} cannot work without key {}.",
                                              TruncateUtf8(token->owner, 200), id)});
  }
  context.WriteOrRemoveRecord(
      record, std::nullopt,
      {loss, loss == LOSS_NONE ? "The key cannot be rebuilt, and no token uses it."
                               : "The key cannot be rebuilt."});
}

// Tokens stored with the keys may be missing too, and cannot be identified. So the loss is
// LOSS_LIVE even if every key is restored.
void RepairAllKeys(const RepairContext& context) {
  bool has_restored = false;
  for (const int32_t id : FindKeyIdsInBackups(context)) {
    const RecordId record{.kind = Kind::kKey, .number = id};
    const std::vector<RecordCandidate> candidates = context.FindCandidates(record);
    const auto candidate = std::ranges::find_if(
        candidates,
        [&](const RecordCandidate& key_candidate) { return IsValidKey(key_candidate.bytes, id); });
    if (candidate == candidates.end()) continue;
    context.WriteOrRemoveRecord(record, candidate->bytes,
                                {LOSS_LIVE, candidate->AssessRestoreLoss().reason +
                                                " Other missing records cannot be identified."});
    has_restored = true;
  }
  if (has_restored) return;
  pb::DelegationKey key;
  key.set_id(1);
  for (const Token* token : context.GetInventory().tokens) {
    if (token->key_id < INT32_MAX) key.set_id(std::max(key.id(), token->key_id + 1));
  }
  key.set_expires(context.settings.now + kDayMs);
  key.set_key(GenerateRandomBytes(8));
  context.WriteOrRemoveRecord(
      {.kind = Kind::kKey, .number = key.id()}, Serialized(key),
      {LOSS_LIVE, "Write a new key, as the RM would. Other missing records cannot be identified."});
}

void RepairToken(const RepairContext& context, int32_t sequence) {
  const RecordId id{.kind = Kind::kToken, .number = sequence};
  std::vector<std::string_view> alternate_paths;
  for (const Token* token : context.GetInventory().tokens) {
    if (token->is_complete && token->sequence == sequence && !token->path_info.is_canonical)
      alternate_paths.push_back(token->path);
  }
  const std::vector<RecordCandidate> candidates = context.FindCandidates(id, alternate_paths);
  const auto is_valid = [&](std::string_view bytes) {
    pb::Token token;
    return !IsLegacyToken(bytes) && !ParseToken(bytes, token) && IsComplete(token.identifier()) &&
           token.has_expires() && token.identifier().sequence() == sequence;
  };
  if (context.RestoreRecord(id, candidates, is_valid)) return;
  for (const RecordCandidate& candidate : candidates) {
    if (const auto bytes = SalvageToken(context, candidate, sequence)) {
      return context.WriteOrRemoveRecord(
          id, bytes,
          {.reason = "Keep the token, whose identifier survives. Where its renewal "
                     "date is lost, it counts as renewed now."});
    }
  }
  if (candidates.empty() &&
      context.plan_builder.GetResult().Read(context.GetCanonicalPath(id)).type() == NODE_ABSENT) {
    return context.WriteOrRemoveRecord(id, std::nullopt, {.reason = "The token is already gone."});
  }
  context.WriteOrRemoveRecord(
      id, std::nullopt,
      {LOSS_LIVE,
       "The token cannot be rebuilt. If it is still valid, its holder needs a "
       "new one."});
}

void RepairMisnamedSecret(const RepairContext& context, std::string_view path) {
  const Inventory& store = context.GetInventory();
  LossAssessment assessment{.reason = "The RM would load this copy, and could never delete it."};
  const auto key = std::ranges::find(store.keys, path, &Key::path);
  if (key != store.keys.end() && (*key)->is_complete) RepairKey(context, (*key)->id);
  const auto token = std::ranges::find(store.tokens, path, &Token::path);
  if (token != store.tokens.end() && (*token)->is_complete &&
      MayBeValidToken(**token, context.settings)) {
    const std::string canonical_path =
        context.GetCanonicalPath({.kind = Kind::kToken, .number = (*token)->sequence});
    if (!Exists(context.plan_builder.GetResult().Read(canonical_path))) {
      assessment = {LOSS_LIVE,
                    "The token is stored under no other name, so it may have been cancelled. "
                    "If it was not, its holder needs a new one."};
    }
  }
  context.MoveToQuarantine(path, assessment);
}

void RepairSequence(const RepairContext& context) {
  const int32_t max_sequence = GetMaxTokenSequence(context.GetInventory());
  std::string bytes;
  AppendBigEndian(bytes, max_sequence);
  context.WriteOrRemoveRecord(
      {.kind = Kind::kSequence}, bytes,
      {.reason = fmt::format("Write {}, the number of the last stored token.", max_sequence)});
}

void RepairReservation(const RepairContext& context, const RecordId& id) {
  if (context.RestoreRecord(id, context.FindCandidates(id), IsCompleteRecord<pb::Reservation>))
    return;
  context.WriteOrRemoveRecord(
      id, std::nullopt,
      {LOSS_HISTORY, "The reservation cannot be rebuilt. Its capacity is released."});
}

void RepairProxyCa(const RepairContext& context) {
  const RecordId certificate_id{.kind = Kind::kCaCertificate};
  const RecordId key_id{.kind = Kind::kCaKey};
  const std::vector<RecordCandidate> keys = context.FindCandidates(key_id);
  for (const RecordCandidate& candidate : context.FindCandidates(certificate_id)) {
    const std::optional<CaCertificate> certificate = ParseCaCertificate(candidate.bytes);
    const auto matches_certificate = [&](std::string_view bytes) {
      const std::optional<CaKey> key = ParseCaKey(bytes);
      return key && key->can_sign && key->key == certificate->key;
    };
    if (certificate && certificate->intact &&
        context.RestoreRecord(key_id, keys, matches_certificate)) {
      return context.WriteOrRemoveRecord(certificate_id, candidate.bytes,
                                         candidate.AssessRestoreLoss());
    }
  }
  const LossAssessment assessment{LOSS_HISTORY,
                                  "No matching pair survives, so the RM will make a new proxy CA."};
  context.WriteOrRemoveRecord(certificate_id, std::nullopt, assessment);
  context.WriteOrRemoveRecord(key_id, std::nullopt, assessment);
}

}  // namespace statefsck::yarn
