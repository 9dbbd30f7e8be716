#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

// Decoded records in a form that any report can print, whichever daemon they belong to.
namespace statefsck {

// One field of `show`.
struct Field {
  using Group = std::vector<Field>;
  std::string name;
  std::variant<std::string, int64_t, bool, Group> value;
  bool repeated = false;  // A list element; the elements are adjacent fields with the same name.
  // The text or time as it is stored, where `value` hides, rounds or encodes it. Never printed.
  std::optional<std::string> stored;

  bool operator==(const Field&) const = default;
};

// One row of `list`. Fields that do not apply are empty or 0. The strings are owned by the
// RecordTable, or by the inventory that it was built from.
struct RecordRow {
  std::string_view kind, id;
  std::string_view user, name, queue, type;
  std::string_view state, outcome;
  int64_t started = 0;
  int64_t finished = 0;  // For a key or token, the expiry time.
  std::string_view path;
  uint64_t size = 0;
  bool damaged = false;
  bool ended = false;              // An app whose intact record has a final state.
  int32_t epoch = -1;              // Of an attempt's first container.
  const RecordRow* app = nullptr;  // Of an attempt.
  Field::Group extra_fields;       // Fields specific to this kind of record.
};

// A start of the daemon.
struct Restart {
  int64_t time;
  int32_t epoch = -1;
  bool exact = true;  // If false, inferred from a new epoch, and `time` is an upper bound.
};

// Every record that the daemon would load. Each app is followed by its attempts.
struct RecordTable {
  RecordTable() = default;
  RecordTable(RecordTable&&) noexcept = default;  // Move-only: rows point to each other.
  RecordTable& operator=(RecordTable&&) = default;

  std::string_view Keep(std::string text) { return texts.emplace_back(std::move(text)); }

  std::vector<RecordRow> rows;
  std::vector<Restart> restarts;  // Oldest first.
  std::optional<std::string>
      first_unreadable_path;  // An entry that could not be read, if there is one.
  std::deque<std::string> texts;
};

// When a version of a record was written.
struct RevisionInfo {
  std::string number;  // A zxid, or LevelDB's sequence number.
  int64_t time = 0;    // 0 where that is not recorded.
  bool deleted = false;
};

struct RecordDetail {
  std::string_view kind;
  std::string id;
  std::string path;
  uint64_t size = 0;
  std::string damage;  // Empty for an intact record. Otherwise `fields` are the salvaged ones.
  Field::Group fields;
  std::optional<uint64_t> error_offset;
  std::optional<RevisionInfo> revision_info;
};

}  // namespace statefsck
