#include "scanners/yarn/summarizer.h"

#include "formats/byte_reader.h"
#include "formats/redaction.h"
#include "formats/yarn/delegation.h"
#include "formats/yarn/proxy_ca.h"

namespace statefsck::yarn {
namespace {

DecodeError ToDecodeError(const Entry& entry) {
  if (IsDestroyed(entry.fault))
    return entry.fault == FAULT_LOST ? DecodeError::kLost : DecodeError::kCorruptBlock;
  if (entry.fault != FAULT_NONE || entry.type == NODE_LINK) return DecodeError::kUnreadable;
  if (entry.type == NODE_ABSENT) return DecodeError::kMissing;
  if (entry.type == NODE_DIRECTORY || entry.type == NODE_SPECIAL) return DecodeError::kNotAFile;
  return entry.data ? DecodeError::kNone : DecodeError::kNull;
}

DecodeError ToDecodeError(const ParseError& parse_error, std::string_view bytes) {
  if (!bytes.empty() && bytes.find_first_not_of('\0') == std::string_view::npos) {
    return DecodeError::kZeroed;
  }
  return parse_error.cut ? DecodeError::kTruncated : DecodeError::kMalformedData;
}

}  // namespace

Summarizer::Summarizer(const Layout& layout, Release release, ArenaPool& pool)
    : arena_(pool), release_(release) {
  inventory_.layout = &layout;
}

std::string_view Summarizer::InternText(std::string_view text) {
  std::string_view& cached = recent_[std::hash<std::string_view>()(text) % recent_.size()];
  if (cached != text) cached = Keep(text);
  return cached;
}

std::string_view Summarizer::CopyRedacted(std::string_view text) {
  return MayContainCredentials(text) ? Keep(RedactCredentials(text)) : Keep(text);
}

template <typename Summary>
void Summarizer::AddTo(Table<Summary>& table, const Entry& entry, const PathInfo& path_info) {
  Summary& summary = *table.emplace_back(arena_.CreateObject<Summary>());
  summary.path = Keep(entry.path);
  if (!entry.acl.empty() && (last_acl_ == nullptr || *last_acl_ != entry.acl)) {
    last_acl_ = arena_.CreateObject<std::string_view>(Keep(entry.acl));
  }
  if (!entry.acl.empty()) summary.acl = last_acl_;
  summary.path_info = path_info;
  summary.decode_error = ToDecodeError(entry);
  summary.forbidden = entry.forbidden;
  summary.unwritable = entry.unwritable;
  if (summary.decode_error != DecodeError::kNone) return;
  const std::string_view bytes = *entry.data;
  summary.size = static_cast<uint32_t>(bytes.size());
  if (entry.sidecar) summary.checksum = VerifySidecar(bytes, *entry.sidecar);
  if constexpr (!std::is_same_v<Summary, Record>) {
    if (const std::optional<ParseError> parse_error = Decode(bytes, summary)) {
      summary.decode_error = ToDecodeError(*parse_error, bytes);
      summary.error_offset = parse_error->offset;
      summary.is_complete = false;
    }
    if constexpr (requires { summary.GetGroupId(); }) {
      summary.is_identified_by_content =
          summary.id &&
          (!path_info.has_app ||
           (summary.IsDecoded() && inventory_.layout->GetLoaderTraits().is_identified_by_content));
    }
  }
}

void Summarizer::Add(const Entry& entry) {
  Inventory& store = inventory_;
  const PathInfo path_info = store.layout->Locate(entry.path, entry.type);
  store.has_temporary_files = store.has_temporary_files ||
                              path_info.stage != WriteStage::kInPlace || entry.type == NODE_ABSENT;
  store.has_sidecars = store.has_sidecars || entry.sidecar;
  if (ToDecodeError(entry) == DecodeError::kUnreadable && path_info.is_read_by_daemon) {
    store.first_unreadable_path.push_back(arena_.CreateObject<UnreadableEntry>(
        Keep(entry.path), path_info, entry.fault, Keep(entry.fault_detail)));
  }
  switch (path_info.kind) {
    case Kind::kVersion:
      return AddTo(store.versions, entry, path_info);
    case Kind::kEpoch:
      return AddTo(store.epochs, entry, path_info);
    case Kind::kApp:
      return AddTo(store.apps, entry, path_info);
    case Kind::kAttempt:
      return AddTo(store.attempts, entry, path_info);
    case Kind::kAmKeys:
      return AddTo(store.am_keys, entry, path_info);
    case Kind::kKey:
      return AddTo(store.keys, entry, path_info);
    case Kind::kToken:
      return AddTo(store.tokens, entry, path_info);
    case Kind::kSequence:
      return AddTo(store.sequences, entry, path_info);
    case Kind::kReservation:
      return AddTo(store.reservations, entry, path_info);
    case Kind::kCaCertificate:
    case Kind::kCaKey:
      return AddTo(store.proxy_ca_records, entry, path_info);
    case Kind::kMarker:
      return AddTo(store.markers, entry, path_info);
    case Kind::kRoot:
      return AddTo(store.directories, entry, path_info);
    case Kind::kAppDirectory:
      store.app_directories.push_back(path_info.app);
      [[fallthrough]];
    case Kind::kStructure:
      if (entry.forbidden || entry.unwritable ||
          (path_info.is_read_by_daemon && entry.type == NODE_ZNODE))
        AddTo(store.directories, entry, path_info);
      return;
    case Kind::kStray:
    case Kind::kFatalStray:
    case Kind::kUndeletableStray:
      return AddTo(store.strays, entry, path_info);
  }
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, App& app) {
  const std::optional<ParseError> parse_error = ParseRecord(bytes, app_, release_);
  const pb::Submission& submission = app_.submission();
  if (!submission.has_id())
    return parse_error.value_or(ParseError{.offset = app.size, .cut = true});
  app.id = ToId(submission.id());
  app.defects = FindDefects(app_);
  DropOverrunText(app_);
  app.user = InternText(app_.user());
  app.name = CopyRedacted(submission.name());
  app.queue = InternText(submission.queue());
  app.type = MayContainCredentials(submission.type()) ? CopyRedacted(submission.type())
                                                      : InternText(submission.type());
  app.submitted = app_.submitted();
  app.finished = app_.finished();
  if (app_.has_state()) app.state = app_.state();
  app.has_started = app_.has_started();
  app.launched = app_.launched() > 0;
  app.unmanaged = submission.unmanaged();
  app.has_failure_window = submission.failure_window_ms() > 0;
  app.lost_outcome = HasLostOutcome(app_);
  app.rebuilt = IsRebuilt(app_);
  app.newer_than_2_7 = IsNewerThan27(app_);
  app.is_complete = app_.has_finished();
  return parse_error;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, Attempt& attempt) {
  const std::optional<ParseError> parse_error = ParseRecord(bytes, attempt_, release_);
  if (!attempt_.has_id())
    return parse_error.value_or(ParseError{.offset = attempt.size, .cut = true});
  attempt.id = ToId(attempt_.id());
  attempt.user = InternText(GetSubmitter(attempt_));
  attempt.started = attempt_.started();
  attempt.finished = attempt_.finished();
  if (attempt_.am_container().id().has_number()) {
    attempt.epoch = static_cast<int32_t>(GetContainerEpoch(attempt_.am_container().id().number()));
  }
  if (attempt_.has_state()) attempt.state = attempt_.state();
  if (attempt_.has_outcome()) attempt.outcome = attempt_.outcome();
  if (attempt_.has_credentials()) attempt.credentials = InspectCredentials(attempt_.credentials());
  attempt.has_started = attempt_.has_started();
  attempt.rebuilt = IsRebuilt(attempt_);
  attempt.newer_than_2_7 = IsNewerThan27(attempt_);
  attempt.is_complete = attempt_.has_finished();
  return parse_error;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, Token& token) {
  const std::optional<ParseError> parse_error = ParseToken(bytes, token_);
  const pb::Token::Identifier& identifier = token_.identifier();
  token.owner = Keep(identifier.owner());
  token.sequence = identifier.sequence();
  token.key_id = identifier.key_id();
  token.issued = identifier.issued();
  token.expires = token_.expires();
  token.blank = identifier.owner().empty() && identifier.real_user().empty();
  token.has_legacy_format = IsLegacyToken(bytes);
  token.malformed_name = IsMalformedPrincipal(identifier.renewer());
  token.is_complete = IsComplete(identifier) && token_.has_expires();
  return parse_error;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, Reservation& reservation) {
  pb::Reservation message;
  const std::optional<ParseError> parse_error = ParseRecord(bytes, message);
  reservation.user = Keep(message.user());
  reservation.name = CopyRedacted(message.definition().name());
  reservation.from = message.from();
  reservation.until = message.until();
  reservation.is_complete = IsComplete(message);
  return parse_error;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, Version& version) {
  pb::Version message;
  const std::optional<ParseError> parse_error = ParseRecord(bytes, message);
  version.major_number = message.major_number();
  version.minor_number = message.minor_number();
  version.is_complete = IsComplete(message) && message.ByteSizeLong() == bytes.size() &&
                        message.unknown_fields().empty();
  return parse_error;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, Counter& counter) {
  if (counter.path_info.kind == Kind::kSequence) {
    ByteReader reader(bytes);
    counter.value = reader.Read<int32_t>();
    counter.is_complete = reader.IsOk();
    return reader.IsOk() ? std::nullopt : std::optional(ParseError{.cut = true});
  }
  pb::Epoch message;
  const std::optional<ParseError> parse_error = ParseRecord(bytes, message);
  counter.value = message.next();
  counter.is_complete = message.has_next();
  return parse_error;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, Key& key) {
  pb::DelegationKey message;
  const std::optional<ParseError> parse_error = ParseDelegationKey(bytes, message);
  key.id = message.id();
  key.expires = message.expires();
  key.is_complete = !message.key().empty();
  return parse_error;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, ProxyCaRecord& part) {
  std::optional<RsaPublicKey> key;
  if (part.path_info.kind == Kind::kCaKey) {
    if (const auto parsed = ParseCaKey(bytes); parsed && parsed->can_sign) key = parsed->key;
    part.is_complete = true;
  } else if (const auto parsed = ParseCaCertificate(bytes)) {
    key = parsed->key;
    part.is_complete = parsed->intact;
  }
  if (!key) return ParseError{.offset = part.size, .cut = bytes.empty()};
  part.public_key_hash = std::hash<std::string>()(key->modulus + key->exponent);
  part.modulus_size = key->modulus.size();
  return std::nullopt;
}

std::optional<ParseError> Summarizer::Decode(std::string_view bytes, AmKeys& keys) {
  pb::AmKeys message;
  const std::optional<ParseError> parse_error = ParseRecord(bytes, message);
  keys.is_complete = IsComplete(message);
  if (parse_error || message.has_current()) return parse_error;
  return ParseError{.offset = keys.size, .cut = bytes.empty()};
}

}  // namespace statefsck::yarn
