#pragma once

#include "scanners/core/finding_type.h"

namespace statefsck {

inline constexpr FindingType kZooKeeperSnapshotDamaged{
    "zookeeper-snapshot-damaged", Severity::kBlocker,
    "ZooKeeper falls back to an older snapshot and replays more of its logs. It does not start if "
    "no snapshot is intact.",
    "Repair writes one new snapshot from all that can be read."};
inline constexpr FindingType kZooKeeperSnapshotMissing{
    "zookeeper-snapshot-missing", Severity::kBlocker,
    "From 3.5 ZooKeeper does not start from logs alone. For a young 3.4 server this is normal.",
    "Repair writes a snapshot from the logs."};
inline constexpr FindingType kZooKeeperLogDamaged{
    "zookeeper-log-damaged", Severity::kBlocker,
    "ZooKeeper exits on a bad checksum, length or header. After a bad end mark it starts, and "
    "silently drops the rest of the file.",
    "Repair writes one new snapshot from every transaction that is intact."};
inline constexpr FindingType kZooKeeperLogTorn{
    "zookeeper-log-torn", Severity::kNotice,
    "The server stopped, or was copied, while it wrote its last transaction. It drops that one, "
    "which no client was told had succeeded.",
    "None is needed."};
inline constexpr FindingType kZooKeeperLogMissing{
    "zookeeper-log-missing", Severity::kBlocker,
    "Transactions are missing. ZooKeeper 3.9 exits on a gap between logs; otherwise it starts "
    "without what they did.",
    "Look for the missing log, or use another member of the ensemble. Repair accepts the loss."};
inline constexpr FindingType kZooKeeperDigestMismatch{
    "zookeeper-digest-mismatch", Severity::kLoss,
    "The tree is not the one that the server had. ZooKeeper logs this and runs on.",
    "Use another member of the ensemble if you can. Repair accepts the tree as it is."};
inline constexpr FindingType kZooKeeperEpochInvalid{
    "zookeeper-epoch-invalid", Severity::kBlocker,
    "A member exits if an epoch file is no number, or is behind its data.",
    "Repair gives every member the same snapshot under a new epoch."};
inline constexpr FindingType kZooKeeperMembersDiffer{
    "zookeeper-members-differ", Severity::kLoss,
    "Members with the same zxid never compare their trees, so clients get different answers from "
    "each. A member that only lags catches up by itself.",
    "Repair gives every member the same snapshot under a new epoch."};
inline constexpr FindingType kZooKeeperSnapshotAlone{
    "zookeeper-snapshot-alone", Severity::kNotice,
    "A snapshot is written while the server runs on, and only the logs hold what came after.",
    "Check the whole data directory, with --zk-log-dir if its logs are kept elsewhere."};
inline constexpr FindingType kZooKeeperSnapshotFuzzy{
    "zookeeper-snapshot-fuzzy", Severity::kNotice,
    "The tree changed while the snapshot was written, so records may not fit each other. Such "
    "findings are given as notices.",
    "Check the whole data directory, with --zk-log-dir if its logs are kept elsewhere."};
inline constexpr FindingType kZooKeeperExport{
    "zookeeper-export", Severity::kNotice,
    "An export is not of one moment, and lacks what its author could not read. SnapshotFormatter "
    "has no ACLs and prints null like empty data, so an emptied AM key or token sequence reads as "
    "absent.",
    "Check the data directory or the live ensemble if you can."};

inline constexpr const FindingType* kZooKeeperFindingTypes[] = {
    &kZooKeeperSnapshotDamaged, &kZooKeeperSnapshotMissing, &kZooKeeperLogDamaged,
    &kZooKeeperLogTorn,         &kZooKeeperLogMissing,      &kZooKeeperDigestMismatch,
    &kZooKeeperEpochInvalid,    &kZooKeeperMembersDiffer,   &kZooKeeperSnapshotAlone,
    &kZooKeeperSnapshotFuzzy,   &kZooKeeperExport};

}  // namespace statefsck
