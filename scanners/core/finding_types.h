#pragma once

#include "scanners/core/finding_type.h"

namespace statefsck {

inline constexpr FindingType kEntryUnreachable{
    "entry-unreachable", Severity::kUnknown,
    "The entry could not be read, for a reason that says nothing about its content.",
    "Bring back the disk, the server or the DataNode, and check again. Nothing is written until "
    "then. If a DataNode is gone for good, say so with --assume-lost. Never run `hdfs fsck "
    "-delete`."};
inline constexpr FindingType kEntryDenied{
    "entry-denied", Severity::kUnknown, "statefsck is not allowed to read the entry.",
    "Run it as the daemon's user. Nothing is written until every entry can be read."};
inline constexpr FindingType kEntryTooLarge{
    "entry-too-large", Severity::kUnknown,
    "The entry is larger than 256 MiB, or more than 100 directories deep, and was not read.",
    "No daemon writes such an entry. Move it out of the store and check again."};
inline constexpr FindingType kEntryLink{
    "entry-link", Severity::kUnknown,
    "The daemon follows this symbolic link. statefsck never does, as it may lead anywhere.",
    "Check a copy made with `cp -aL`, or replace the link with what it points to."};
inline constexpr FindingType kBackupEmpty{
    "backup-empty", Severity::kLoss,
    "The daemon would start from this copy as if it had never run, though the copies named like "
    "it show that it has.",
    "Take the backup again."};
inline constexpr FindingType kCopyUnfinished{
    "copy-unfinished", Severity::kUnknown,
    "`statefsck copy` was interrupted, so records are missing. This node keeps the daemon from "
    "starting without them.",
    "Run the same `copy` again. Delete the node only if the store was complete before that copy."};
inline constexpr FindingType kRunUnfinished{
    "run-unfinished", Severity::kNotice,
    "A `repair`, `prune`, `apply` or `undo` has written only part of its changes. It was "
    "interrupted, or is still running. Every other writing command is refused.",
    "Run the same command again, or `undo`."};
inline constexpr FindingType kEntryForbidden{
    "entry-forbidden", Severity::kBlocker,
    "The daemon, which runs as the owner of the store's root, is not allowed to read the entry.",
    "Repair gives the entry to that owner.", /*is_location_specific=*/true};
inline constexpr FindingType kDirectoryUnwritable{
    "folder-unwritable", Severity::kLoss,
    "The daemon, which runs as the owner of the store's root, cannot store changes here. It "
    "carries on without them or, if set to fail fast, stops.",
    "Repair gives the directory to that owner.", /*is_location_specific=*/true};
inline constexpr FindingType kFileUnclosed{
    "file-unclosed", Severity::kUnknown,
    "The RM reads only as much as the NameNode has recorded, often nothing, or cannot read it at "
    "all.",
    "Run `hdfs debug recoverLease -path FILE -retries 5`, and check again."};

inline constexpr const FindingType* kSourceFindingTypes[] = {
    &kEntryUnreachable, &kEntryDenied,   &kEntryTooLarge,  &kEntryLink,          &kBackupEmpty,
    &kCopyUnfinished,   &kRunUnfinished, &kEntryForbidden, &kDirectoryUnwritable};

}  // namespace statefsck
