#include "repair/execution/plan_executor.h"

#include <spdlog/spdlog.h>

#include <boost/filesystem/operations.hpp>
#include <unordered_set>

#include "formats/text.h"
#include "repair/core/error.h"
#include "repair/core/masked_acl.h"
#include "repair/execution/local_copy.h"
#include "repair/targets/hdfs_target.h"
#include "scanners/sources/memory.h"
#include "scanners/sources/storage.h"

namespace statefsck {
namespace {

// Whether `plan` changes every record that `journal` has still to change. Resuming the journal then
// does nothing that the command with that plan would not do.
bool CoversPendingChanges(const Plan& plan, const Journal& journal, const Source& store) {
  std::unordered_set<std::string_view> removed;
  std::unordered_set<std::string_view> written;
  for (const Step& step : plan.steps())
    (Exists(step.result()) ? written : removed).insert(step.path());
  return std::ranges::all_of(journal.changes(), [&](const Change& change) {
    const bool is_planned = (Exists(change.after()) ? written : removed).contains(change.path());
    const bool is_record = change.before().has_data() || change.before().fault() != FAULT_NONE;
    return is_planned || !is_record ||
           HasSameContent(store.ReadNode(change.path()), change.after());
  });
}

}  // namespace

PlanExecutor::PlanExecutor(Store store, JournalDirectory journals, LivenessEndpoints endpoints,
                           std::unique_ptr<WriteGuard> guard, ConfirmationCallback confirm,
                           std::string access_options)
    : store_(std::move(store)),
      journals_(std::move(journals)),
      endpoints_(std::move(endpoints)),
      guard_(std::move(guard)),
      confirm_(std::move(confirm)),
      access_options_(std::move(access_options)) {
  if (store_.address.kind() == StoreAddress::READ_ONLY) {
    throw WriteRefusedError("{} cannot be changed in place; make the plan again with {}",
                            store_.location,
                            store_.hdfs_root.empty() ? "--output DEST" : "--script DIR");
  }
  RequireOutside(store_, journals_.GetPath(), "the journal");
}

Store PlanExecutor::ReopenStore() const {
  if (!store_.server || !store_.server->IsConnected())
    return OpenStore(store_.address, store_.access);
  Store store = store_;
  store.source = CreateSubtree({store.server}, store.address.root());
  return store;
}

// Reopens the store under the lock, since it may have changed during the confirmation prompt.
void PlanExecutor::PrepareToWrite() {
  if (!target_) {
    target_ = LockTarget(store_);
    guard_->RequireDaemonStopped(store_);
    confirm_();
  }
  const std::string location = store_.location;
  store_ = ReopenStore();
  store_.location = location;
  guard_->RecordState(*store_.source);
}

// Above kMaxSingleReadCount, one walk is cheaper than a read per path.
bool PlanExecutor::ShouldReadByWalk(int read_count) const {
  constexpr int kMaxSingleReadCount = 1000;
  return read_count > kMaxSingleReadCount && !store_.ensemble;
}

void PlanExecutor::ExpectReads(int count) {
  if (ShouldReadByWalk(count)) store_.source = CacheSource(store_.source, CacheMode::kContent);
}

// A write to a database's `directories` is checked against the files themselves instead.
void PlanExecutor::RequireNoDaemonStart(const DirectoryChangeList& directories) const {
  if (!directories.empty()) return;
  if (const auto start_evidence = guard_->DetectDaemonStart(*ReopenStore().source, nullptr))
    throw WriteRefusedError("{}, so a {} has started; stop it first", *start_evidence,
                            store_.GetDaemonName());
}

void PlanExecutor::Write(JournalFile& run, const Changes& changes,
                         const DirectoryChangeList& directories, JournalState final_state) {
  spdlog::info("writing to {}", EscapeControlCharacters(store_.location));
  LinkJournal(store_.address, journals_);
  has_written_ = true;
  const auto make_write_error = [&](const char* cause) {
    return Error("{}. Nothing is lost: run the command again to finish, or: {}", cause,
                 GetUndoCommand());
  };
  std::optional<std::string> daemon_start;
  try {
    target_->Write(run.journal, changes, directories);
    if (directories.empty())
      daemon_start = guard_->DetectDaemonStart(*ReopenStore().source, &changes);
  } catch (const Error& error) {
    throw make_write_error(error.what());
  } catch (const std::bad_alloc&) {
    throw make_write_error(kOutOfMemoryMessage);
  }
  journals_.SetRunState(run, final_state);
  UnlinkJournal(store_.address);
  if (daemon_start) {
    throw Error(
        "the changes were written, but {}, so a {} has started. Stop it and check again; the "
        "journal is in {}",
        *daemon_start, store_.GetDaemonName(), journals_.GetPath());
  }
}

void PlanExecutor::RunWithoutLateRefusal(const std::function<void()>& action) const {
  try {
    action();
  } catch (const WriteRefusedError& refusal) {
    if (!has_written_) throw;
    throw Error("the interrupted run is finished, but further changes were refused: {}",
                refusal.what());
  }
}

std::optional<std::string> PlanExecutor::FindConflict(const Journal& journal, Changes& changes) {
  if (!journal.directories().empty()) return FindConflictingPath(journal.directories());
  ExpectReads(changes.size());
  guard_->AdjustChanges(*store_.source, changes);
  return FindConflictingPath(*store_.source, changes, true);
}

// A run that can be neither resumed nor undone does not block a run with another journal.
void PlanExecutor::RequireNoUnfinishedRunElsewhere() {
  const std::optional<UnfinishedRun> other = FindUnfinishedRun(store_.address, "");
  boost::system::error_code error;
  if (!other ||
      boost::filesystem::equivalent(other->journal_directory.GetPath(), journals_.GetPath(), error))
    return;
  Changes changes = other->run.journal.changes();
  store_.source = ReopenStore().source;
  if (FindConflict(other->run.journal, changes)) return;
  throw WriteRefusedError("{} has an unfinished run. {}", store_.location,
                          DescribeUnfinishedRun(*other, access_options_));
}

bool PlanExecutor::FinishInterruptedRun(const Command& command,
                                        const std::function<Plan()>& make_plan) {
  std::optional<JournalFile> run = journals_.FindInterruptedRun();
  if (!run) {
    RequireNoUnfinishedRunElsewhere();
    return false;
  }
  const Journal& journal = run->journal;
  if (!IsSameStore(journal.store(), store_.address)) {
    throw WriteRefusedError("{} holds an unfinished run on another store, {}", journals_.GetPath(),
                            journal.store().location());
  }
  if (run->state == JournalState::kUndoing ||
      !(journal.has_command()
            ? journal.command().fingerprint() == command.fingerprint()
            : CoversPendingChanges(make_plan(), journal, *ReopenStore().source))) {
    throw WriteRefusedError("{} has an unfinished run of another command. {}", store_.location,
                            DescribeUnfinishedRun({journals_, *run}, access_options_));
  }
  PrepareToWrite();
  quarantine_ = journal.quarantine();
  Changes changes = journal.changes();
  if (const auto path = FindConflict(journal, changes)) {
    throw WriteRefusedError(
        "cannot resume the run in {}: {} has changed since the interruption; pass another "
        "--journal directory",
        journals_.GetPath(), *path);
  }
  if (store_.server) RestoreMaskedAcls(*store_.source, changes);
  RequireNoDaemonStart(journal.directories());
  Write(*run, changes, journal.directories(), JournalState::kApplied);
  return true;
}

void PlanExecutor::Apply(const Plan& plan, const Command& command) {
  PrepareToWrite();
  std::vector<Node> preloaded;
  RequireUnchanged(plan, store_,
                   store_.server || ShouldReadByWalk(plan.steps_size()) ? &preloaded : nullptr);
  RequireValidStorage(plan, *store_.source);
  Journal journal;
  *journal.mutable_store() = store_.address;
  *journal.mutable_liveness_endpoints() = endpoints_;
  *journal.mutable_changes() = MakeChanges(plan, *store_.source, preloaded);
  *journal.mutable_command() = command;
  if (store_.server) RequireUnmaskedAcls(journal.changes());
  *journal.mutable_directories() =
      target_->Encode(store_, journal.changes(), RewritesStorage(plan));
  if (store_.server) journal.set_root_acl(store_.source->Read("").metadata().znode_acl());
  if (store_.hdfs)
    quarantine_ = *journal.mutable_quarantine() = MakeQuarantinePath(store_.hdfs_root);
  JournalFile run = journals_.BeginRun(std::move(journal));
  auto change = run.journal.changes().begin();
  for (const Step& step : plan.steps()) {
    if (step.action() == ACTION_MOVE) journals_.SaveToQuarantine(run, *change);
    if (step.action() != ACTION_REWRITE_STORAGE) ++change;
  }
  try {
    RequireNoDaemonStart(run.journal.directories());
  } catch (const Error&) {
    journals_.SetRunState(
        run,
        JournalState::kUndone);  // Nothing was written, so there is nothing to resume.
    throw;
  }
  Write(run, run.journal.changes(), run.journal.directories(), JournalState::kApplied);
}

// Storage files unchanged since the run are restored byte for byte. If a server has rewritten them,
// the inverse record changes are encoded as a new write instead.
bool PlanExecutor::Undo(JournalFile& run) {
  RequireNoUnfinishedRunElsewhere();
  PrepareToWrite();
  Journal& journal = run.journal;
  Changes changes = InvertChanges(journal.changes());
  DirectoryChangeList directories = journal.undo_directories().empty()
                                        ? InvertChanges(journal.directories())
                                        : journal.undo_directories();
  bool epoch_kept = false;
  if (directories.empty() || FindConflictingPath(directories)) {
    ExpectReads(changes.size());
    epoch_kept = guard_->AdjustChanges(*store_.source, changes);
    if (const auto path =
            FindConflictingPath(*store_.source, changes, run.state != JournalState::kApplied)) {
      throw WriteRefusedError("{} has changed since the run, and undoing it would lose that change",
                              *path);
    }
    if (!directories.empty()) {
      Findings storage;
      store_.source->Inspect(storage);
      if (storage.GetVerdict() != Verdict::kHealthy || changes.empty()) {
        throw WriteRefusedError("the files of {} have been rewritten since the run",
                                store_.location);
      }
      directories = *journal.mutable_undo_directories() = target_->Encode(store_, changes, false);
      journals_.Save(run);
    }
  }
  if (store_.server) RestoreMaskedAcls(*store_.source, changes);
  RequireNoDaemonStart(directories);
  journals_.SetRunState(run, JournalState::kUndoing);
  Write(run, changes, directories, JournalState::kUndone);
  return epoch_kept;
}

}  // namespace statefsck
