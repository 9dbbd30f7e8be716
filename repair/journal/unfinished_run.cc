#include "repair/journal/unfinished_run.h"

#include <spdlog/spdlog.h>
#include <sys/stat.h>

#include <boost/filesystem/operations.hpp>

#include "formats/text.h"

namespace statefsck {
namespace {

namespace fs = boost::filesystem;

// Empty for a user without a home directory.
fs::path GetLinkPath(const StoreAddress& store) {
  const std::optional<JournalDirectory> directory = JournalDirectory::FindDefault(store);
  return directory ? fs::path(directory->GetPath()) / "external" : fs::path();
}

// Adds a `cd` if the working directory differs, since the command may have relative paths.
std::string FormatCommand(const Command& command) {
  boost::system::error_code error;
  if (fs::current_path(error) == command.working_directory()) return command.line();
  return fmt::format("(cd {} && {})", QuoteShellArgument(command.working_directory()),
                     command.line());
}

}  // namespace

void LinkJournal(const StoreAddress& store, const JournalDirectory& journal_directory) {
  const fs::path link = GetLinkPath(store);
  if (link.parent_path() == journal_directory.GetPath()) return;
  boost::system::error_code error;
  fs::create_directories(link.parent_path().parent_path(), error);
  mkdir(link.parent_path().c_str(), S_IRWXU);
  fs::remove(link, error);
  fs::create_symlink(fs::absolute(journal_directory.GetPath()), link, error);
  if (error) {
    spdlog::warn(
        "cannot create {}: {}. If this run is interrupted, only a command with the same --journal "
        "will detect it",
        link.empty() ? "a link in the default journal directory"
                     : EscapeControlCharacters(link.string()),
        error.message());
  }
}

void UnlinkJournal(const StoreAddress& store) {
  const fs::path link = GetLinkPath(store);
  if (!link.empty() && unlink(link.c_str()) == 0) rmdir(link.parent_path().c_str());
}

std::optional<UnfinishedRun> FindUnfinishedRun(const StoreAddress& store,
                                               const std::string& journal_directory) {
  const fs::path link = GetLinkPath(store);
  boost::system::error_code error;
  for (const fs::path& path :
       {fs::path(journal_directory), link.parent_path(), fs::read_symlink(link, error)}) {
    // A default directory that this user cannot enter holds no run of this user.
    if (!fs::is_directory(path, error)) continue;
    JournalDirectory directory(path.string());
    if (std::optional<JournalFile> run = directory.FindInterruptedRun();
        run && IsSameStore(run->journal.store(), store)) {
      return UnfinishedRun{std::move(directory), std::move(*run)};
    }
  }
  return std::nullopt;
}

bool IsSameStore(const StoreAddress& first, const StoreAddress& second) {
  return first.location() == second.location() && first.root() == second.root();
}

std::string FormatUndoCommand(const std::string& journal_directory,
                              std::string_view access_options) {
  return fmt::format("statefsck undo {}{}", QuoteShellArgument(journal_directory), access_options);
}

std::string DescribeUnfinishedRun(const UnfinishedRun& unfinished,
                                  std::string_view access_options) {
  const std::string undo =
      FormatUndoCommand(unfinished.journal_directory.GetPath(), access_options);
  const Journal& journal = unfinished.run.journal;
  if (unfinished.run.state == JournalState::kUndoing)
    return fmt::format("An undo was interrupted. To finish it: {}", undo);
  std::string finish =
      journal.has_command() ? FormatCommand(journal.command()) : "repeat its command";
  if (journal.command().has_standard_input())
    finish += " <" + QuoteShellArgument(unfinished.journal_directory.GetInputPath(unfinished.run));
  return fmt::format("A run of {} was interrupted. To finish it: {} ; to reverse it: {}",
                     FormatCount(journal.changes_size(), "change"), finish, undo);
}

}  // namespace statefsck
