#pragma once

#include <map>
#include <string>

#include "formats/leveldb/coding.h"

// Parsers for the two files in LevelDB's record log format: the write log and the manifest.
namespace statefsck::ldb {

// Calls `on_write` for every readable write.
FileDamage ReadWriteLog(std::string_view bytes, const KeyWriteCallback& on_write);

struct Manifest {
  std::string comparator;
  uint64_t log_number = 0;  // Write logs with this number or higher are replayed.
  std::map<uint64_t, uint64_t> table_sizes;
  bool sound = false;  // Not corrupt, and has every field required to open the database.
};

Manifest ParseManifest(std::string_view bytes);

// Encodes the manifest of an empty database whose next file number is `next_file`.
std::string EncodeEmptyManifest(uint64_t next_file);

inline constexpr std::string_view kBytewiseComparator = "leveldb.BytewiseComparator";

}  // namespace statefsck::ldb
