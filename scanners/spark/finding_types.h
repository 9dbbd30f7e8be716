#pragma once

#include "scanners/core/finding_type.h"

namespace statefsck::spark {

inline constexpr FindingType kSparkRecordCorrupt{
    "spark-record-corrupt", Severity::kBlocker,
    "A FILESYSTEM Master stays in STANDBY, or from 4.3 sets the record aside. A ZOOKEEPER Master "
    "silently deletes it. A huge array length can make either exit.",
    "Repair takes an intact copy, or moves the record out and says what can still be read of it."};
inline constexpr FindingType kSparkWrongClass{
    "spark-wrong-class", Severity::kBlocker,
    "The record holds null or another kind of object, and the Master never becomes ALIVE.",
    "Repair takes an intact copy, or moves the record out."};
inline constexpr FindingType kSparkFieldNull{
    "spark-field-null", Severity::kBlocker,
    "Without its description the Master never becomes ALIVE. Without another field it skips the "
    "record, or fails when it uses it.",
    "Repair takes an intact copy, or moves the record out."};
inline constexpr FindingType kSparkRecordMisnamed{
    "spark-record-misnamed", Severity::kBlocker,
    "The Master deletes a record by its id, so this one stays for good, and a supervised driver "
    "is launched again at every restart. A ZOOKEEPER Master sticks in COMPLETING_RECOVERY once "
    "the record's process is gone.",
    "Repair moves a copy out, and gives any other record the name that its id calls for."};
inline constexpr FindingType kSparkNodeHasChildren{
    "spark-node-has-children", Severity::kBlocker,
    "The Master cannot delete the record, and sticks when it tries.",
    "Repair moves the children out.", /*is_location_specific=*/true};
inline constexpr FindingType kSparkElectionStray{
    "spark-election-stray", Severity::kBlocker,
    "A persistent node that sorts before every latch keeps each Master in STANDBY, with no error.",
    "Repair moves it out.", /*is_location_specific=*/true};
inline constexpr FindingType kSparkCodecMismatch{
    "spark-codec-mismatch", Severity::kBlocker,
    "The Master does not detect a codec, so it takes this intact record for a corrupt one.",
    "Set spark.deploy.recoveryCompressionCodec to the record's codec, or unset it for none. "
    "Repair leaves the record alone."};
inline constexpr FindingType kSparkReleaseMismatch{
    "spark-release-mismatch", Severity::kBlocker,
    "The class versions differ, so the Master takes this intact record for a corrupt one.",
    "Start the release that wrote it, and upgrade once its jobs have ended. Or let repair move "
    "the record out."};
inline constexpr FindingType kSparkReleaseUnknown{
    "spark-release-unknown", Severity::kUnknown,
    "statefsck does not know the class versions of this release, so it cannot say what the Master "
    "accepts.",
    "This is no sign of damage, and nothing is written. `list` and `show` still work."};

inline constexpr const FindingType* kFindingTypes[] = {
    &kSparkRecordCorrupt,  &kSparkWrongClass,      &kSparkFieldNull,
    &kSparkRecordMisnamed, &kSparkNodeHasChildren, &kSparkElectionStray,
    &kSparkCodecMismatch,  &kSparkReleaseMismatch, &kSparkReleaseUnknown};

}  // namespace statefsck::spark
