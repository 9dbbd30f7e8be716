#pragma once

#include <cstdint>
#include <string_view>

#include "formats/zookeeper/tree.h"

// Parsers for the exports of ZooKeeper's own and third-party tools. The text is UTF-8.
namespace statefsck::zookeeper {

enum class ExportParseStatus : uint8_t {
  kUnrecognizedFormat,  // The text is not in this format.
  kRead,
  kWithoutData,  // The export lists the znodes without their data.
  kDamaged,      // The export is truncated, or a value cannot be decoded.
};

// Detects an export from the first 8 KiB of `bytes`.
bool HasExportHeader(std::string_view bytes);

// Parses SnapshotFormatter output, which has no ACLs and prints null data as empty.
ExportParseStatus ParseFormatterText(std::string_view text, Tree& tree);

// Parses the JSON of zk-shell, zoocreeper or SnapshotFormatter -json.
ExportParseStatus ParseJsonExport(std::string_view text, Tree& tree);

}  // namespace statefsck::zookeeper
