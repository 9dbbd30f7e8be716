#pragma once

#include <optional>
#include <string>

#include "formats/plan/plan.pb.h"

namespace statefsck {

enum class JournalState { kApplying, kApplied, kUndoing, kUndone };

struct JournalFile {
  int number = 0;
  JournalState state = JournalState::kApplying;
  Journal journal;
};

// The journals of a store, one file per run, such as "0001-applied.journal". The file is complete
// and synced before the store is modified. Its name records the JournalState.
class JournalDirectory {
 public:
  explicit JournalDirectory(std::string path) : path_(std::move(path)) {}

  // Under $XDG_STATE_HOME, named by a hash of the store's address. Nullopt without a home
  // directory.
  static std::optional<JournalDirectory> FindDefault(const StoreAddress& store);

  const std::string& GetPath() const { return path_; }
  bool HasRuns() const;

  // The newest run that has not been undone. Throws if its file is damaged.
  std::optional<JournalFile> FindLatestRun() const;
  // As FindLatestRun(), but nullopt unless that run was interrupted.
  std::optional<JournalFile> FindInterruptedRun() const;

  JournalFile BeginRun(Journal journal) const;
  // Atomically replaces the journal file of `run`.
  void Save(const JournalFile& run) const;
  void SetRunState(JournalFile& run, JournalState state) const;

  // The file in which Begin() saves the standard input of the run's command.
  std::string GetInputPath(const JournalFile& run) const;

  // Saves the previous data of `change` as a plain file in the quarantine directory of `run`.
  void SaveToQuarantine(const JournalFile& run, const Change& change) const;

 private:
  // Oldest first. JournalFile::journal is not loaded.
  std::vector<JournalFile> ListRuns() const;
  std::optional<JournalFile> FindLatestRunIf(bool (*is_accepted)(JournalState)) const;
  std::string GetRunPath(const JournalFile& run) const;

  std::string path_;
};

}  // namespace statefsck
