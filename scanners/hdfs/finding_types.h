#pragma once

#include "scanners/core/finding_types.h"

namespace statefsck {

inline constexpr FindingType kBlockLost{
    "block-lost", Severity::kBlocker, "The RM stops with BlockMissingException.",
    "Repair moves the file to a quarantine, and restores it from a snapshot or rebuilds it. Do "
    "not "
    "run `hdfs fsck -delete`: what it leaves behind stops the RM too."};
inline constexpr FindingType kBlockCorrupt{
    "block-corrupt", Severity::kBlocker,
    "The RM stops with ChecksumException or BlockMissingException.",
    "Repair moves the file to a quarantine, and restores it from a snapshot or rebuilds it."};
inline constexpr FindingType kHdfsSafeMode{
    "hdfs-safe-mode", Severity::kUnknown,
    "The RM cannot write its epoch, so it does not start however sound the store is. Blocks that "
    "have not been reported yet cannot be evaluated.",
    "Wait for the DataNodes to report. Leaving safe mode by force is the HDFS administrator's "
    "decision."};
inline constexpr FindingType kHdfsNotRead{
    "hdfs-not-read", Severity::kUnknown,
    "Flipped bytes, and lost blocks that the NameNode has not noticed, show only when a file is "
    "read.",
    "Check again without --quick."};
inline constexpr FindingType kCopyInterrupted{
    "copy-interrupted", Severity::kUnknown,
    "`hdfs dfs -get` was stopped while it waited for this file. The copy lacks it, and may lack "
    "much more.",
    "Copy again, or give the output of `hdfs dfs -ls -R` and `hdfs fsck` with --evidence."};

inline constexpr const FindingType* kHdfsFindingTypes[] = {
    &kBlockLost, &kBlockCorrupt, &kFileUnclosed, &kHdfsSafeMode, &kHdfsNotRead, &kCopyInterrupted};

}  // namespace statefsck
