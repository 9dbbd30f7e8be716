#pragma once

#include <array>
#include <string>
#include <string_view>

#include "scanners/core/record_table.h"
#include "scanners/yarn/inventory.h"

namespace statefsck::yarn {

// Indexed by Kind.
inline constexpr std::array<std::string_view, 11> kKindNames = {
    "version", "epoch",    "app",         "attempt",        "am-key", "key",
    "token",   "sequence", "reservation", "ca-certificate", "ca-key"};

inline std::string_view ToString(Kind kind) { return kKindNames.at(static_cast<size_t>(kind)); }

// Returns the id that `list` prints and `show` accepts for the record at `path`.
std::string FormatRecordId(std::string_view path, const PathInfo& path_info);

// The result references strings in `store`, which must outlive it.
RecordTable ListRecords(const Inventory& store);

}  // namespace statefsck::yarn
