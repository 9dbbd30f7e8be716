#pragma once

#include "scanners/core/record_table.h"

namespace statefsck {

// A backend-independent summary of a record.
struct RecordDigest {
  std::string_view kind;
  std::string id;  // Empty if a store has only one record of this kind.
  std::string path;
  uint64_t hash = 0;
  // Compared instead of the record's fields if backends encode the same value differently.
  std::optional<std::string> value;
};

struct RecordDigestSet {
  std::vector<RecordDigest> records;
  std::optional<std::string> first_unreadable_path;  // An unreadable entry, if there is one.
};

// One pointer is null if the record exists in only one store.
using RecordPair = std::pair<const RecordDigest*, const RecordDigest*>;

// Returns the records that differ, sorted by kind and id.
std::vector<RecordPair> FindDifferingRecords(const RecordDigestSet& a, const RecordDigestSet& b);

struct FieldDifference {
  std::string field;  // Such as "submission.launch.environment[2].value".
  // Formatted as by `show`; nullopt if unset. A group on only one side is given as its field count.
  std::optional<std::string> a, b;
};

std::vector<FieldDifference> FindDifferingFields(const Field::Group& a, const Field::Group& b);

}  // namespace statefsck
