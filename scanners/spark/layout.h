#pragma once

#include "formats/spark/record.h"
#include "scanners/sources/store_kind.h"

// In FILESYSTEM mode the root is a flat directory of records. In ZOOKEEPER mode it is the parent of
// these two znodes.
namespace statefsck::spark {

inline constexpr std::string_view kRecordsNode = "master_status";
inline constexpr std::string_view kElectionNode = "leader_election";
// A copy to a running ZooKeeper creates this first and deletes it last. It wins every election.
inline constexpr std::string_view kCopyGuard = "leader_election/.unfinished_copy";

inline std::string_view GetRecordsParent(const Source& store) {
  return store.GetBackend() == Backend::kZooKeeper ? kRecordsNode : "";
}

// Returns true if `name` has the default id format. Spark 4 can be configured to use any format.
bool IsStandardName(std::string_view name);

extern const StoreKind kStoreKind;

}  // namespace statefsck::spark
