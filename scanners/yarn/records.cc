#include "scanners/yarn/records.h"

#include <fmt/format.h>

#include <set>

#include "formats/byte_reader.h"
#include "formats/digest.h"
#include "formats/path.h"
#include "formats/yarn/delegation.h"
#include "formats/yarn/proxy_ca.h"
#include "scanners/yarn/fields.h"
#include "scanners/yarn/rows.h"
#include "scanners/yarn/rule_context.h"
#include "scanners/yarn/summarizer.h"

namespace statefsck::yarn {
namespace {

std::optional<RecordId> ParseRecordId(std::string_view text) {
  if (const auto app = ParseAppId(text)) return RecordId{.kind = Kind::kApp, .app = *app};
  if (const auto attempt = ParseAttemptId(text)) {
    return RecordId{.kind = Kind::kAttempt, .app = attempt->app, .number = attempt->number};
  }
  for (const auto& [prefix, kind] :
       {std::pair(kKeyPrefix, Kind::kKey), {kTokenPrefix, Kind::kToken}}) {
    std::string_view digits = text;
    if (const auto number =
            Consume(digits, prefix) ? ParseInteger<int32_t>(digits) : std::nullopt) {
      return RecordId{.kind = kind, .number = *number};
    }
  }
  return std::nullopt;
}

std::vector<std::string> FindCandidatePaths(const Source& store, const Layout& layout,
                                            std::string_view text) {
  if (const std::optional<RecordId> id = ParseRecordId(text)) return layout.GetCanonicalPaths(*id);
  std::vector<std::string> canonical_paths;
  if (IsReservationId(text)) {
    for (const Child& plan : store.List(kReservationRoot)) {
      canonical_paths.push_back(JoinPath(JoinPath(kReservationRoot, plan.name), text));
    }
  }
  for (const Kind kind : {Kind::kVersion, Kind::kEpoch, Kind::kAmKeys, Kind::kSequence,
                          Kind::kCaCertificate, Kind::kCaKey}) {
    for (std::string& canonical_path : layout.GetCanonicalPaths({.kind = kind})) {
      if (text == ToString(kind) || text == GetBaseName(canonical_path))
        canonical_paths.push_back(std::move(canonical_path));
    }
  }
  if (IsContainedPath(text)) canonical_paths.emplace_back(text);
  return canonical_paths;
}

template <typename Message, typename Parse>
Field::Group DecodeFields(std::string_view bytes, bool with_secrets, Parse parse) {
  Message message;
  parse(bytes, message);
  return BuildFields(message, with_secrets);
}

Field::Group BuildRecordFields(Kind kind, std::string_view bytes, bool with_secrets) {
  const auto protobuf = [](std::string_view from, auto& message) { ParseRecord(from, message); };
  switch (kind) {
    case Kind::kVersion:
      return DecodeFields<pb::Version>(bytes, with_secrets, protobuf);
    case Kind::kEpoch:
      return DecodeFields<pb::Epoch>(bytes, with_secrets, protobuf);
    case Kind::kApp:
      return DecodeFields<pb::App>(bytes, with_secrets, protobuf);
    case Kind::kAttempt:
      return DecodeFields<pb::Attempt>(bytes, with_secrets, protobuf);
    case Kind::kAmKeys:
      return DecodeFields<pb::AmKeys>(bytes, with_secrets, protobuf);
    case Kind::kReservation:
      return DecodeFields<pb::Reservation>(bytes, with_secrets, protobuf);
    case Kind::kKey:
      return DecodeFields<pb::DelegationKey>(bytes, with_secrets, ParseDelegationKey);
    case Kind::kToken:
      return DecodeFields<pb::Token>(bytes, with_secrets, ParseToken);
    case Kind::kSequence:
      if (bytes.size() < sizeof(int32_t)) return {};
      return {{"last_token", int64_t{ByteReader(bytes).Read<int32_t>()}}};
    case Kind::kCaCertificate:
      if (const auto certificate = ParseCaCertificate(bytes)) {
        return {{"subject", certificate->subject}, {"sha256", EncodeHex(ComputeSha256(bytes))}};
      }
      return {};
    default:
      return {{"key", with_secrets ? EncodeBase64(bytes) : FormatRedactedSecret(bytes.size()),
               false, std::string(bytes)}};
  }
}

}  // namespace

std::optional<RecordDetail> DecodeRecord(const Layout& layout, const Entry& entry,
                                         bool with_secrets) {
  if (entry.type == NODE_ABSENT && entry.fault == FAULT_NONE) return std::nullopt;
  std::optional<RecordDetail> found;
  ArenaPool pool;
  Summarizer summarizer(layout, Release::k3_5, pool);
  summarizer.Add(entry);
  summarizer.GetInventory().ForEachRecord([&](const Record& record) {
    if (!IsRecord(record.path_info.kind) || record.decode_error == DecodeError::kMissing) return;
    RecordDetail detail{.kind = ToString(record.path_info.kind),
                        .id = FormatRecordId(entry.path, record.path_info),
                        .path = std::string(entry.path),
                        .size = record.size};
    if (record.decode_error == DecodeError::kUnreadable) {
      detail.damage = fmt::format("Cannot be read: {}.",
                                  entry.type == NODE_LINK ? "a symbolic link" : entry.fault_detail);
    } else {
      if (!record.IsDecoded()) {
        detail.damage = DescribeDecodeError(record);
        if (entry.data) detail.error_offset = record.error_offset;
      } else if (record.checksum == Checksum::kFails) {
        detail.damage = "Fails its checksum.";
      } else if (!record.is_complete) {
        detail.damage = "Lacks fields that the RM always writes.";
        detail.error_offset = record.size;
      }
      detail.fields =
          BuildRecordFields(record.path_info.kind, entry.data.value_or(""), with_secrets);
    }
    found = std::move(detail);
  });
  return found;
}

bool MatchesRecordId(const Layout& layout, std::string_view id, std::string_view path) {
  const PathInfo path_info = layout.Locate(path, NODE_FILE);
  return IsRecord(path_info.kind) &&
         (id == path || id == FormatRecordId(path, path_info) ||
          (path_info.has_app && id == ToString(path_info.app)) ||
          (!IsNumbered(path_info.kind) && id == ToString(path_info.kind)));
}

std::vector<RecordDetail> DecodeRecords(const Source& store, std::string_view id,
                                        bool with_secrets) {
  const Layout& layout = GetLayout(store.GetBackend());
  std::vector<std::string> canonical_paths = FindCandidatePaths(store, layout, id);
  if (const std::optional<RecordId> record = ParseRecordId(GetBaseName(id));
      record && record->kind == Kind::kApp) {
    std::set<std::string> attempts;
    for (const std::string& canonical_path : layout.GetCanonicalPaths(*record)) {
      if (std::ranges::find(canonical_paths, canonical_path) == canonical_paths.end())
        canonical_paths.push_back(canonical_path);
      const std::string_view parent = layout.GetAttemptsParent(canonical_path);
      for (const Child& child : store.List(parent)) {
        attempts.insert(JoinPath(parent, StripStageSuffix(child.name)));
      }
    }
    canonical_paths.insert(canonical_paths.end(), attempts.begin(), attempts.end());
  }
  std::vector<RecordDetail> details;
  std::set<std::string> visited_paths;
  for (const std::string& canonical_path : canonical_paths) {
    for (const std::string& path : layout.ListCopyPaths(canonical_path)) {
      if (!visited_paths.insert(path).second) continue;
      const Node node = store.Read(path);
      if (auto detail = DecodeRecord(layout, ToEntry(path, node), with_secrets))
        details.push_back(std::move(*detail));
    }
  }
  return details;
}

}  // namespace statefsck::yarn
