#pragma once

#include "scanners/queries/diff.h"
#include "scanners/spark/inventory.h"

// The Master's records in the forms that commands print and compare.
namespace statefsck::spark {

// The result references strings in `inventory`, which must outlive it.
RecordTable ListRecords(const Inventory& inventory);

// Returns nullopt if `entry` is not a record.
std::optional<RecordDetail> DecodeRecord(const Entry& entry, bool show_secrets);

// `record_id` is an id, an entry name or a path.
bool MatchesRecordId(std::string_view record_id, std::string_view path);
std::vector<RecordDetail> DecodeRecords(const Source& store, std::string_view record_id,
                                        bool show_secrets);

RecordDigestSet ComputeRecordDigests(const Source& store);

}  // namespace statefsck::spark
