#pragma once

#include "repair/journal/journal_directory.h"
#include "scanners/discovery/store.h"

// Finds the interrupted run of a store, in the default or a custom journal directory.
namespace statefsck {

struct UnfinishedRun {
  JournalDirectory journal_directory;
  JournalFile run;
};

// While a run with a custom --journal writes, a symbolic link in the store's default journal
// directory points to it. LinkJournal() warns if that directory is not writable.
void LinkJournal(const StoreAddress& store, const JournalDirectory& journal_directory);
void UnlinkJournal(const StoreAddress& store);

// Searches `journal_directory` unless it is empty, then the default directory of `store` and the
// one that is linked from there.
std::optional<UnfinishedRun> FindUnfinishedRun(const StoreAddress& store,
                                               const std::string& journal_directory);

bool IsSameStore(const StoreAddress& first, const StoreAddress& second);

// `access_options` are the connection options of the store, each with a leading space.
std::string FormatUndoCommand(const std::string& journal_directory,
                              std::string_view access_options);
// One sentence that gives the commands to finish and to undo `unfinished`.
std::string DescribeUnfinishedRun(const UnfinishedRun& unfinished, std::string_view access_options);

}  // namespace statefsck
