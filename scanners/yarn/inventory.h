#pragma once

#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/hadoop/checksum_file.h"
#include "formats/yarn/credentials.h"
#include "scanners/core/arena.h"
#include "scanners/yarn/layout.h"
#include "scanners/yarn/record_validation.h"

// Summarizes every entry of a store without retaining its bytes. The fields of a damaged record
// contain the salvaged values.
namespace statefsck::yarn {

// Why the RM gets no value from a record. kNotAFile and later values are decoding failures.
enum class DecodeError : uint8_t {
  kNone,
  kMissing,     // Only its sidecar exists.
  kUnreadable,  // The content is unknown.
  kLost,
  kCorruptBlock,
  kNotAFile,
  kNull,
  kTruncated,
  kZeroed,
  kMalformedData,
};

// A store can have millions of these, so the fields are ordered to leave no padding.
struct Record {
  std::string_view path;
  const std::string_view* acl = nullptr;  // The znode's ACL, or null if unknown. Shared.
  PathInfo path_info;
  uint32_t size = 0;
  uint32_t error_offset = 0;
  DecodeError decode_error = DecodeError::kNone;
  Checksum checksum = Checksum::kUnchecked;
  bool superseded = false;  // The RM replaces it with a ".new" file without reading it.
  bool forbidden = false, unwritable = false;
  bool is_identified_by_content = false;  // Identified by the id in its content, not in its path.
  bool is_complete = false;  // It parses, and has every field that the RM always writes.

  // Whether the RM reads the record, and whether the record then decodes.
  bool IsLoaded() const {
    return path_info.is_read_by_daemon && !superseded && decode_error != DecodeError::kMissing;
  }
  bool IsDecoded() const { return decode_error == DecodeError::kNone; }
};

struct App : Record {
  Defects defects = 0;
  std::optional<AppId> id;  // Decoded from the content.
  std::string_view user, name, queue, type;
  int64_t submitted = 0, finished = 0;
  std::optional<pb::App::State> state;
  bool has_started = false, launched = false, unmanaged = false, has_failure_window = false;
  bool lost_outcome = false, rebuilt = false, newer_than_2_7 = false;

  bool IsEnded() const { return state && IsFinal(*state); }
  // Returns the id of its AppRecordGroup; zero if neither content nor path has an id.
  AppId GetGroupId() const { return is_identified_by_content ? *id : path_info.app; }
};

struct Attempt : Record {
  std::optional<Credentials> credentials;
  std::optional<AttemptId> id;  // Decoded from the content.
  int32_t epoch = -1;           // The epoch in its AM container id.
  std::string_view user;
  int64_t started = 0, finished = 0;
  std::optional<pb::Attempt::State> state;
  std::optional<pb::Outcome> outcome;
  bool has_started = false, rebuilt = false, newer_than_2_7 = false;

  bool IsEnded() const { return state && IsFinal(*state); }
  // Returns the id of its AppRecordGroup and its attempt number in that group.
  AttemptId GetGroupId() const {
    return is_identified_by_content ? *id : AttemptId{path_info.app, path_info.number};
  }
};

struct Version : Record {
  int32_t major_number = 0, minor_number = 0;
};

// The epoch, or the last token sequence number.
struct Counter : Record {
  int64_t value = 0;
};

struct AmKeys : Record {};

struct Key : Record {
  int32_t id = 0;
  int64_t expires = 0;
};

struct Token : Record {
  std::string_view owner;
  int32_t sequence = 0, key_id = 0;
  int64_t issued = 0, expires = 0;
  bool blank = false, has_legacy_format = false, malformed_name = false;
};

struct Reservation : Record {
  std::string_view user, name;
  int64_t from = 0, until = 0;
};

struct ProxyCaRecord : Record {
  uint64_t public_key_hash = 0;
  size_t modulus_size = 0;
};

// An entry whose content is unknown.
struct UnreadableEntry {
  std::string_view path;
  PathInfo path_info;
  Fault fault = FAULT_NONE;  // FAULT_NONE for a symbolic link.
  std::string_view detail;
};

template <typename Summary>
using Table = std::vector<Summary*>;

// All records of one app. A record is grouped by the app id that the RM derives from it or, if the
// RM derives none, by the app id in its path.
struct AppRecordGroup {
  AppId id;
  std::span<App* const> apps;
  std::span<Attempt* const> attempts;  // Sorted by attempt number.
};

struct Inventory {
  const Layout* layout = nullptr;

  // `apps` and `attempts` are sorted by GetGroupId(), and the other tables by path.
  Table<App> apps;
  Table<Attempt> attempts;
  Table<Version> versions;
  Table<Counter> epochs, sequences;
  Table<Key> keys;
  Table<Token> tokens;
  Table<Reservation> reservations;
  Table<ProxyCaRecord> proxy_ca_records;
  Table<AmKeys> am_keys;
  Table<Record> markers, strays;
  Table<Record> directories;  // The roots, and any other structural entry that has an ACL or
                              // is forbidden.
  Table<UnreadableEntry> first_unreadable_path;

  std::vector<AppRecordGroup> groups;  // Sorted.
  std::vector<AppId> app_directories;  // Sorted.
  bool on_hdfs = false;
  bool has_sidecars = false;
  bool has_temporary_files = false;  // From an interrupted write, or an orphaned sidecar.

  // The arenas that own the summaries and their strings.
  std::vector<std::shared_ptr<ArenaPool>> pools;

  static constexpr std::tuple kRecordTables = {
      &Inventory::apps,    &Inventory::attempts,     &Inventory::versions,
      &Inventory::epochs,  &Inventory::sequences,    &Inventory::keys,
      &Inventory::tokens,  &Inventory::reservations, &Inventory::proxy_ca_records,
      &Inventory::am_keys, &Inventory::markers,      &Inventory::directories,
      &Inventory::strays};

  template <typename Visit>
  void ForEachRecord(Visit visit) const {
    const auto visit_table = [&](const auto& table) {
      for (auto* record : table) visit(*record);
    };
    std::apply([&](auto... tables) { (visit_table(this->*tables), ...); }, kRecordTables);
  }

  // Returns true if the inventory is large enough to process in parallel.
  bool IsLarge() const { return apps.size() + attempts.size() > 2000; }

  AppRecordGroup FindAppGroup(AppId id) const;

  // Returns true if an unreadable entry is at, above or below `path`. Rules must not then report an
  // entry there as missing.
  bool IsUnreadable(std::string_view path) const;

  // Whether an RM has ever started from the store.
  bool WasStarted() const;
};

// Returns the record that the RM loads from a single-record `table`, or null.
template <typename Summary>
const Summary* FindLoaded(const Table<Summary>& table) {
  const auto found = std::ranges::find_if(table, &Record::IsLoaded);
  return found == table.end() ? nullptr : *found;
}

}  // namespace statefsck::yarn
