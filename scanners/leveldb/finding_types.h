#pragma once

#include "scanners/core/finding_type.h"

namespace statefsck {

inline constexpr FindingType kLevelDbCurrentMissing{
    "leveldb-current-missing", Severity::kBlocker,
    "The RM creates a new database in place and deletes every table. Do not start it.",
    "Repair writes the database again from its tables and logs."};
inline constexpr FindingType kLevelDbCurrentDamaged{
    "leveldb-current-damaged", Severity::kBlocker, "The RM cannot open the database.",
    "Repair writes the database again from its tables and logs."};
inline constexpr FindingType kLevelDbManifestDamaged{
    "leveldb-manifest-damaged", Severity::kBlocker, "The RM cannot open the database.",
    "Repair writes the database again from its tables and logs."};
inline constexpr FindingType kLevelDbTableDamaged{
    "leveldb-table-damaged", Severity::kBlocker,
    "The RM cannot open a missing or short table. It does not verify blocks, so with a damaged "
    "one it either stops or loads wrong values.",
    "Repair corrects single flipped bits, and keeps every block that is intact."};
inline constexpr FindingType kLevelDbTableMisnamed{
    "leveldb-table-misnamed", Severity::kBlocker,
    "A newer LevelDB has written this table as .ldb. Hadoop knows only .sst, and cannot open the "
    "database.",
    "Repair writes the database again. Nothing is lost."};
inline constexpr FindingType kLevelDbLogDamaged{
    "leveldb-log-damaged", Severity::kBlocker,
    "The RM silently drops the writes at the damage and in the rest of their 32 KiB block, then "
    "deletes the log. It stops if what is left does not fit together.",
    "Repair corrects single flipped bits, and keeps every write that is intact. Do not start the "
    "RM first."};
inline constexpr FindingType kLevelDbLocked{
    "leveldb-locked", Severity::kNotice,
    "Another process has the database open, so it may change while it is read.",
    "Stop that process before a repair."};

inline constexpr const FindingType* kLevelDbFindingTypes[] = {
    &kLevelDbCurrentMissing, &kLevelDbCurrentDamaged, &kLevelDbManifestDamaged,
    &kLevelDbTableDamaged,   &kLevelDbTableMisnamed,  &kLevelDbLogDamaged,
    &kLevelDbLocked};

}  // namespace statefsck
