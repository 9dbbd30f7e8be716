#pragma once

#include "scanners/core/finding_type.h"

namespace statefsck::yarn {

inline constexpr FindingType kVersionCorrupt{
    "version-corrupt", Severity::kBlocker,
    "The RM stops with InvalidProtocolBufferException or RMStateVersionIncompatibleException.",
    "Repair writes the record again. Nothing is lost."};
inline constexpr FindingType kVersionMismatch{
    "version-mismatch", Severity::kBlocker,
    "The RM stops with RMStateVersionIncompatibleException: every release from 2.7 on reads "
    "major version 1 only.",
    "Start the release that wrote the store. Repair changes nothing in a store of another "
    "format. If you know that the number is damage, delete RMVersionNode: the RM writes it "
    "again."};
inline constexpr FindingType kVersionMissing{"version-missing", Severity::kNotice,
                                             "The RM writes its own version. Nothing is lost.",
                                             "None is needed."};
inline constexpr FindingType kEpochCorrupt{
    "epoch-corrupt", Severity::kBlocker,
    "The RM stops when it reads the epoch. Do not just delete it: the epoch would restart at 0, "
    "and running apps could be given container ids they already used.",
    "Repair writes an epoch well above every one that the store shows a trace of."};
inline constexpr FindingType kEpochMissing{
    "epoch-missing", Severity::kLoss,
    "The epoch silently restarts, and running apps can be given container ids they already used.",
    "Repair writes an epoch well above every one that the store shows a trace of."};
inline constexpr FindingType kEpochTooLow{
    "epoch-too-low", Severity::kLoss,
    "The RM repeats an epoch, and running apps can be given container ids they already used.",
    "Repair writes an epoch well above every one that the store shows a trace of."};
inline constexpr FindingType kEpochOutOfRange{
    "epoch-out-of-range", Severity::kLoss,
    "A container id has room for epochs from 0 to 8,388,607. Others wrap around, so ids can "
    "repeat or turn negative.",
    "The number is damage. Repair writes an epoch well above every one that was really used."};
inline constexpr FindingType kDirectoryMissing{
    "folder-missing", Severity::kLoss,
    "The RM creates this at every start, so whatever it held is lost. The RM starts without it.",
    "If this is a backup, take it again with a tool that keeps empty directories. Repair creates "
    "the directory empty."};
inline constexpr FindingType kChecksumMismatch{
    "checksum-mismatch", Severity::kBlocker,
    "The file does not match its .crc sidecar. The RM stops with ChecksumException.",
    "Repair corrects a single flipped bit exactly. Otherwise it takes an intact copy, or keeps "
    "what still decodes and writes a new sidecar."};
inline constexpr FindingType kZnodeTooLarge{
    "znode-too-large", Severity::kBlocker,
    "A reply past jute.maxbuffer makes the RM's client drop the connection, retry, and give up.",
    "If you have raised the limit, give it with --jute-maxbuffer. Otherwise repair shortens the "
    "record.",
    /*is_location_specific=*/true};
inline constexpr FindingType kListingTooLarge{
    "listing-too-large", Severity::kBlocker,
    "ZooKeeper has no paged listing. One past jute.maxbuffer makes the RM's client drop the "
    "connection, retry, and give up.",
    "If you have raised the limit, give it with --jute-maxbuffer. Otherwise repair removes the "
    "oldest finished apps, or expired tokens, until it fits.",
    /*is_location_specific=*/true};
inline constexpr FindingType kAclExcludesDaemon{
    "acl-excludes-daemon", Severity::kBlocker,
    "The RM stops with NoAuthException on a node that it may not read, and fails later on one "
    "that it may not change.",
    "Repair adds the RM's own identity to the node's ACL. It never adds `world`, and never opens "
    "a "
    "whole store that the configured login may not read: set hadoop.zk.auth, or use `setAcl`.",
    /*is_location_specific=*/true};
inline constexpr FindingType kAclUnverified{
    "acl-unverified",
    Severity::kUnknown,
    "Whether an ACL admits the RM depends on a login that statefsck cannot see. If it does not, "
    "the RM stops with NoAuthException.",
    "Give --conf, so that the RM's logins are known. For masked ACLs, use a login with ADMIN.",
    /*is_location_specific=*/true,
    /*is_content_known=*/true};
inline constexpr FindingType kSplitTreeIgnored{
    "split-tree-unseen", Severity::kLoss,
    "Hadoop 2.7 starts, but does not look in the split trees that later releases write.",
    "Start a later release.", /*is_location_specific=*/true};
inline constexpr FindingType kLogFailureUnexplained{
    "log-failure-unexplained", Severity::kNotice,
    "No finding fits that failure. The store may have been mended since, or the cause lies in the "
    "configuration.",
    "If the RM still fails, check with its --conf and --hadoop."};
inline constexpr FindingType kRecoveryDisabled{
    "recovery-disabled", Severity::kNotice,
    "With yarn.resourcemanager.recovery.enabled false, the RM neither reads nor writes the store.",
    "The verdict is for an RM that has it set to true."};
inline constexpr FindingType kRecordShortened{
    "record-shortened", Severity::kLoss,
    "The sidecar shows that the file was longer. The RM does not notice, and uses what is left.",
    "Repair takes an intact copy, or keeps what is left and writes a new sidecar."};
inline constexpr FindingType kRecordMissing{
    "record-vanished", Severity::kLoss,
    "Only the .crc sidecar is left, so the record was not removed by the RM. The RM starts "
    "without it.",
    "Repair restores or rebuilds the record if it can, and otherwise removes the sidecar."};
inline constexpr FindingType kRecordUncommitted{
    "record-uncommitted", Severity::kLoss,
    "The only copy of the record is a .tmp file. The RM deletes it and starts without the record.",
    "Repair moves it into place. Do not start the RM first."};
inline constexpr FindingType kRecordMisplaced{
    "record-misplaced", Severity::kLoss,
    "A key, token or reservation is not under the name that its content calls for. The RM goes "
    "by the content, and later fails to delete it by name.",
    "Repair puts an intact record under its own name and moves copies out."};
inline constexpr FindingType kRecordRebuilt{
    "record-rebuilt", Severity::kNotice,
    "An earlier repair rebuilt this record, and its diagnostics say so.", "None is needed."};
inline constexpr FindingType kTemporaryFile{
    "leftover", Severity::kLoss,
    "An interrupted write left this. The RM completes or discards it. That is a loss only where a "
    "stale .new file would reopen an ended record or, on HDFS, lower the epoch.",
    "Repair removes such a stale file. The others need nothing."};
inline constexpr FindingType kStrayEntry{
    "stray", Severity::kNotice, "The RM ignores this entry.",
    "None is needed, but backups and notes are safer outside the store."};
inline constexpr FindingType kStrayFatal{
    "stray-fatal", Severity::kBlocker, "The RM takes this for a record and stops on it.",
    "Repair moves it out of the store, into the journal's quarantine directory."};
inline constexpr FindingType kStrayUndeletable{
    "stray-undeletable", Severity::kLoss,
    "The RM starts, but cannot delete the app above this node. With high availability each try "
    "sends it to standby.",
    "Repair moves it out of the store, into the journal's quarantine directory."};

inline constexpr const FindingType* kStoreFindingTypes[] = {
    &kVersionCorrupt,    &kVersionMismatch,  &kVersionMissing,
    &kEpochCorrupt,      &kEpochMissing,     &kEpochTooLow,
    &kEpochOutOfRange,   &kDirectoryMissing, &kChecksumMismatch,
    &kZnodeTooLarge,     &kListingTooLarge,  &kAclExcludesDaemon,
    &kAclUnverified,     &kSplitTreeIgnored, &kLogFailureUnexplained,
    &kRecoveryDisabled,  &kRecordShortened,  &kRecordMissing,
    &kRecordUncommitted, &kRecordMisplaced,  &kRecordRebuilt,
    &kTemporaryFile,     &kStrayEntry,       &kStrayFatal,
    &kStrayUndeletable};

inline constexpr FindingType kAppCorrupt{
    "app-corrupt", Severity::kBlocker,
    "The RM stops when it loads the record. Do not just delete it: attempts without their app "
    "stop the RM too.",
    "Repair takes an intact copy, or rebuilds the app from what is readable and its attempts."};
inline constexpr FindingType kAppTruncated{
    "app-truncated", Severity::kBlocker,
    "The RM stops when it loads the record, often with a NullPointerException that names no file.",
    "Repair takes an intact copy, or rebuilds the app from what is readable and its attempts."};
inline constexpr FindingType kAppIncomplete{
    "app-incomplete", Severity::kBlocker,
    "The record parses, but lacks something that recovery needs, even for a finished app.",
    "Repair fills in the gap from the attempts. A running app stays running where its user and "
    "queue are known; give the queue with --app-queue."};
inline constexpr FindingType kAppMissing{
    "app-missing", Severity::kBlocker,
    "Attempts are stored without their app. On a file system the RM stops with a "
    "NullPointerException; on LevelDB it forgets the app.",
    "Repair rebuilds the app from its attempts. A running app stays running, without retries, "
    "if you give its queue with --app-queue."};
inline constexpr FindingType kAppDirectoryEmpty{
    "app-folder-empty", Severity::kLoss, "The app's records are missing. The RM forgets the app.",
    "Repair takes it from a backup, or closes it as KILLED. It may be running, so that is "
    "`live`."};
inline constexpr FindingType kAppMisplaced{
    "app-misplaced", Severity::kBlocker,
    "The id in the record is not the one in its path. On a file system the RM goes by the "
    "content, and later fails to delete it by name; on other backends it stops.",
    "Repair puts each app under its own name and moves copies out."};
inline constexpr FindingType kAppDuplicate{
    "app-duplicate", Severity::kLoss,
    "The RM loads every copy and keeps one, not always the one that it updates. An app that has "
    "ended can run again.",
    "Repair keeps the copy in the proper place and moves the others out."};
inline constexpr FindingType kAppOutcomeLost{
    "app-outcome-lost", Severity::kLoss,
    "The record has lost its final state. The RM takes the app for unfinished, and runs it "
    "again unless its last attempt settles the matter.",
    "Repair takes the outcome from the last attempt, or closes the app as KILLED."};
inline constexpr FindingType kAppStateInvalid{
    "app-state-invalid", Severity::kLoss,
    "The RM never stores this state. It starts, but never schedules the app.",
    "Repair clears the state, or takes the outcome from the last attempt."};
inline constexpr FindingType kAppDetailsLost{
    "app-details-lost", Severity::kLoss,
    "The record is cut between two fields. The RM starts, without the times and diagnostics "
    "that followed.",
    "Repair takes an intact copy, or fills in the times from the attempts."};
inline constexpr FindingType kAppEnding{
    "app-ending", Severity::kNotice,
    "The RM stopped between storing the attempt's end and the app's. It completes the app when "
    "it starts.",
    "None is needed."};
inline constexpr FindingType kAppQueueUnusable{
    "app-queue-gone", Severity::kBlocker,
    "The Capacity Scheduler kills an unfinished app whose queue is gone or has children, or stops "
    "the RM under fail-fast. Before 3.3 the Fair Scheduler stops it when it rejects the queue.",
    "Put the queue back, or move the app with --app-queue. Otherwise repair closes it as KILLED."};
inline constexpr FindingType kAppLimitExceeded{
    "apps-past-limit", Severity::kNotice,
    "The RM loads them all, which takes time and memory, and then deletes the oldest.",
    "None is needed."};
inline constexpr FindingType kAttemptCorrupt{
    "attempt-corrupt", Severity::kBlocker,
    "The RM stops when it loads the record. Do not just delete it: the app could run again, or "
    "turn from SUCCEEDED to FAILED.",
    "Repair takes an intact copy, or rebuilds the attempt from what is readable and its app."};
inline constexpr FindingType kAttemptTruncated{
    "attempt-truncated", Severity::kBlocker,
    "The RM stops when it loads the record. Do not just delete it: the app could run again, or "
    "turn from SUCCEEDED to FAILED.",
    "Repair takes an intact copy, or rebuilds the attempt from what is readable and its app."};
inline constexpr FindingType kAttemptMissing{
    "attempt-missing", Severity::kBlocker,
    "Hadoop 2.7 stops on a gap in the attempt numbers. Later releases start, but a running app "
    "that has lost its attempt runs again from the start, and one with a gap can hang.",
    "Repair rebuilds the attempt from its app."};
inline constexpr FindingType kAttemptMisplaced{
    "attempt-misplaced", Severity::kBlocker,
    "The id in the record is not the one in its path. On a file system the RM goes by the "
    "content. LevelDB stops it, and so does ZooKeeper unless that other attempt exists.",
    "Repair puts each attempt under its own name and moves copies out."};
inline constexpr FindingType kAttemptStateInvalid{
    "attempt-state-invalid", Severity::kBlocker,
    "The RM never stores this state. It stops on RECOVERED, and on any such state in the last "
    "attempt of an unfinished app.",
    "Repair sets the state that the app and the other attempts imply."};
inline constexpr FindingType kAttemptOutcomeLost{
    "attempt-outcome-lost", Severity::kLoss,
    "Only the last attempt says whether a FINISHED app succeeded. Without it the RM reports "
    "FAILED.",
    "Repair takes an intact copy. Failing that it records UNDEFINED, and invents no outcome."};
inline constexpr FindingType kAttemptDetailsLost{
    "attempt-details-lost", Severity::kLoss,
    "The record is cut between two fields. The RM starts, without what followed.",
    "Repair takes an intact copy, or fills in the state and times from the app."};

inline constexpr const FindingType* kAppFindingTypes[] = {
    &kAppCorrupt,        &kAppTruncated,        &kAppIncomplete,      &kAppMissing,
    &kAppDirectoryEmpty, &kAppMisplaced,        &kAppDuplicate,       &kAppOutcomeLost,
    &kAppStateInvalid,   &kAppDetailsLost,      &kAppEnding,          &kAppQueueUnusable,
    &kAppLimitExceeded,  &kAttemptCorrupt,      &kAttemptTruncated,   &kAttemptMissing,
    &kAttemptMisplaced,  &kAttemptStateInvalid, &kAttemptOutcomeLost, &kAttemptDetailsLost};

inline constexpr FindingType kAmKeyCorrupt{
    "am-key-corrupt", Severity::kBlocker,
    "The RM stops when it loads the key that signs application masters' tokens. Do not just "
    "delete it: with any open attempt the RM stops without it too.",
    "Repair takes an intact copy, or writes a new key. With a new key, running application "
    "masters are refused, and their apps use up a retry."};
inline constexpr FindingType kAmKeyMissing{
    "am-key-missing", Severity::kBlocker,
    "The RM makes a new token for every open attempt, even in a finished app, and stops with a "
    "NullPointerException if it has no key to sign with.",
    "Repair takes an intact copy, or writes a new key. With a new key, running application "
    "masters are refused, and their apps use up a retry."};
inline constexpr FindingType kKeyCorrupt{
    "key-corrupt", Severity::kBlocker,
    "The RM stops on a delegation key that does not parse, and on an empty one that a token uses.",
    "Repair takes an intact copy. A key cannot be rebuilt, so otherwise it is removed with its "
    "tokens."};
inline constexpr FindingType kAllKeysMissing{
    "keys-gone", Severity::kLoss,
    "Every start stores a delegation key, so this store has been emptied or copied in part. The "
    "RM starts without any other missing record.",
    "If this is a backup, take it again. Repair restores a backup's keys, or writes a new one."};
inline constexpr FindingType kKeyMissing{
    "key-missing", Severity::kLoss,
    "The RM starts, but the tokens that this key signed no longer work.",
    "Repair takes the key from a backup, or removes the tokens. Their holders need new ones."};
inline constexpr FindingType kTokenCorrupt{
    "token-corrupt", Severity::kBlocker,
    "The RM stops on a delegation token that does not parse. From 3.4 a blank one stops it too.",
    "Repair takes an intact copy, or keeps the token if only its renewal date is lost. Otherwise "
    "it removes the token, and its holder needs a new one."};
inline constexpr FindingType kTokenIncomplete{
    "token-incomplete", Severity::kLoss,
    "The record parses but is truncated. The RM starts, and the token no longer works.",
    "Repair takes an intact copy, or keeps the token if only its renewal date is lost. Otherwise "
    "it removes the token, and its holder needs a new one."};
inline constexpr FindingType kSequenceCorrupt{
    "sequence-corrupt", Severity::kBlocker,
    "The RM stops when it reads the number of the last delegation token.",
    "Repair writes the highest number among the stored tokens."};
inline constexpr FindingType kSequenceMayCollide{
    "sequence-may-collide", Severity::kNotice,
    "The RM continues from whichever sequence file it lists last. If that is not the highest, "
    "one token request can fail on a file that already exists.",
    "None is needed: the next request succeeds."};
inline constexpr FindingType kReservationCorrupt{
    "reservation-corrupt", Severity::kBlocker,
    "The RM stops on a reservation that does not parse, even with reservations turned off. One "
    "that is only truncated no longer holds its capacity.",
    "Repair takes an intact copy, or removes the reservation."};
inline constexpr FindingType kProxyCaCorrupt{
    "proxy-ca-corrupt", Severity::kBlocker,
    "From 3.3 the RM stops when it loads the web proxy's certificate authority. A certificate "
    "that still parses does not stop it, but may no longer be trusted.",
    "Repair takes an intact copy, or removes both parts so that the RM makes a new pair."};
inline constexpr FindingType kProxyCaIncomplete{
    "proxy-ca-incomplete", Severity::kLoss,
    "The RM makes a new certificate authority. Running application masters that serve HTTPS can "
    "no longer be reached through the web proxy.",
    "Repair takes the missing part from a backup, or removes the other one too."};

inline constexpr const FindingType* kSecretFindingTypes[] = {
    &kAmKeyCorrupt,       &kAmKeyMissing,       &kKeyCorrupt,      &kAllKeysMissing,
    &kKeyMissing,         &kTokenCorrupt,       &kTokenIncomplete, &kSequenceCorrupt,
    &kSequenceMayCollide, &kReservationCorrupt, &kProxyCaCorrupt,  &kProxyCaIncomplete};

}  // namespace statefsck::yarn
