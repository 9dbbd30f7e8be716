#pragma once

#include <string_view>
#include <vector>

#include "scanners/core/record_table.h"
#include "scanners/yarn/layout.h"

namespace statefsck::yarn {

// Returns nullopt if `entry` is not a record.
std::optional<RecordDetail> DecodeRecord(const Layout& layout, const Entry& entry,
                                         bool with_secrets);

// Returns true if `id` selects the record at `path`, which need not exist.
bool MatchesRecordId(const Layout& layout, std::string_view id, std::string_view path);

// Decodes the records that `id` selects, and reads no others. `id` is an id from `list` or a path
// from a finding. An app includes its attempts, and a record its temporary files.
std::vector<RecordDetail> DecodeRecords(const Source& store, std::string_view id,
                                        bool with_secrets);

}  // namespace statefsck::yarn
