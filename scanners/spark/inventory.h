#pragma once

#include "formats/spark/record.h"
#include "scanners/core/source.h"
#include "scanners/sources/overlay.h"

namespace statefsck::spark {

// An entry that the Master treats as a record.
struct RecordSummary {
  std::string path;
  Kind kind;  // Derived from the entry's name.
  NodeType type = NODE_ABSENT;
  Fault fault = FAULT_NONE;
  std::string fault_detail;
  bool forbidden = false;
  bool has_children = false;
  size_t size = 0;
  Record record;  // In an Inventory, `record.command` is cleared.

  bool WasRead() const { return fault == FAULT_NONE && type != NODE_LINK; }
  // Returns true if the record decodes and has every required field. Ignores the entry's name.
  bool IsReadAndIntact() const { return IsIntact(record); }

  static bool IsIntact(const Record& record) {
    return record.decode_error == DecodeError::kNone && record.kind && record.missing_field.empty();
  }
};

// Returns nullopt unless `entry` has a record's name prefix.
std::optional<RecordSummary> SummarizeEntry(const Entry& entry);

// Sorted by path.
using Inventory = std::vector<RecordSummary>;

Inventory Scan(const Source& store);
// Equivalent to Scan(result), given the inventory `base` of the overlay's underlying source.
Inventory Rescan(const Inventory& base, const OverlaySource& result);

// Returns null if `inventory` has no entry at `path`.
const RecordSummary* FindRecordSummary(const Inventory& inventory, std::string_view path);

// Returns the path at which the Master writes and deletes `record`; empty if its id is not a valid
// entry name.
std::string GetCanonicalPath(const Source& store, const Record& record);

// Returns a sentence that describes the damage; empty if the record is intact.
std::string DescribeDamage(const RecordSummary& summary);

// Returns a sentence that identifies `record` by its readable fields; empty if there are none.
std::string DescribeRecordIdentity(const Record& record);

}  // namespace statefsck::spark
