#pragma once

#include <functional>
#include <memory>

#include "repair/core/write_guard.h"
#include "repair/journal/unfinished_run.h"
#include "repair/targets/target.h"

namespace statefsck {

// Called once before the first write, if no running daemon is detected. Throws a WriteRefusedError
// unless the operator confirms that all daemons are stopped.
using ConfirmationCallback = std::function<void()>;

// Exclusive, journaled access to a store. After an interruption, the same command finishes the run,
// and undo reverses it. A WriteRefusedError is thrown only before the first write.
class PlanExecutor {
 public:
  // `access_options` go into the undo command that error messages suggest.
  PlanExecutor(Store store, JournalDirectory journals, LivenessEndpoints endpoints,
               std::unique_ptr<WriteGuard> guard, ConfirmationCallback confirm,
               std::string access_options);

  // Finishes the interrupted run that `command` began, and returns whether there was one. Refuses
  // if another command began it. `make_plan` returns what `command` would do now; it is called only
  // for a journal that does not record its command.
  bool FinishInterruptedRun(const Command& command, const std::function<Plan()>& make_plan);

  // Refuses unless the store is exactly as it was when the plan was made.
  void Apply(const Plan& plan, const Command& command);

  // Refuses if an entry that `run` wrote has changed since. Returns whether the daemon has
  // incremented the epoch since, in which case the epoch is not restored.
  bool Undo(JournalFile& run);

  // Calls `action`. After this executor has written, rethrows a WriteRefusedError as an Error.
  void RunWithoutLateRefusal(const std::function<void()>& action) const;

  // Returns the current state of the store.
  Store ReopenStore() const;
  // The run's quarantine directory on HDFS, or empty.
  const std::string& GetQuarantine() const { return quarantine_; }
  const JournalDirectory& GetJournalDirectory() const { return journals_; }
  std::string GetUndoCommand() const {
    return FormatUndoCommand(journals_.GetPath(), access_options_);
  }

 private:
  void PrepareToWrite();
  bool ShouldReadByWalk(int read_count) const;
  void ExpectReads(int count);
  // Returns the first path that prevents resuming the `changes` of the interrupted `journal`.
  std::optional<std::string> FindConflict(const Journal& journal, Changes& changes);
  void RequireNoUnfinishedRunElsewhere();
  void RequireNoDaemonStart(const DirectoryChangeList& directories) const;
  void Write(JournalFile& run, const Changes& changes, const DirectoryChangeList& directories,
             JournalState final_state);

  Store store_;
  JournalDirectory journals_;
  LivenessEndpoints endpoints_;  // For the journal.
  std::unique_ptr<WriteGuard> guard_;
  ConfirmationCallback confirm_;
  std::string access_options_;
  std::string quarantine_;
  std::unique_ptr<Target> target_;
  bool has_written_ = false;
};

}  // namespace statefsck
