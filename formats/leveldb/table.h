#pragma once

#include <string>
#include <vector>

#include "formats/leveldb/coding.h"

namespace statefsck::ldb {

// Returns whether the footer, the index and every block are valid. Appends evenly spaced keys to
// `sample_keys`.
bool VerifyTable(std::string_view bytes, std::vector<std::string>& sample_keys);

// Calls `on_write` for every write in a valid or correctable block, even if the index is lost.
FileDamage SalvageTable(std::string_view bytes, const KeyWriteCallback& on_write);

}  // namespace statefsck::ldb
