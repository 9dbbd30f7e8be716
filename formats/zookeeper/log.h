#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "formats/zookeeper/transaction.h"

namespace statefsck::zookeeper {

inline constexpr std::string_view kLogMagic = "ZKLG";

// The kinds of log corruption, by how a ZooKeeper server handles them.
enum class LogErrorKind : uint8_t {
  kTorn,     // A partial last entry. The server drops it; no acknowledged write is lost.
  kSkipped,  // The server treats it as end of file and silently drops the later entries.
  kFatal,    // The server exits.
  kEmpty,    // There is no header. Servers before 3.9.3 exit.
};

struct LogDamage {
  LogErrorKind decode_error;
  size_t offset;
};

// Calls `on_entry` for each valid entry, in order. Resynchronizes after each corrupt entry.
void ReadLog(std::string_view bytes, const std::function<void(const Transaction&)>& on_entry,
             const std::function<void(LogDamage)>& on_damage);

std::string EncodeLog(std::span<const Transaction> transactions);

}  // namespace statefsck::zookeeper
