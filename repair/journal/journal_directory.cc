#include "repair/journal/journal_directory.h"

#include <pwd.h>
#include <sys/stat.h>

#include <array>
#include <boost/filesystem/directory.hpp>
#include <boost/filesystem/operations.hpp>

#include "formats/digest.h"
#include "formats/path.h"
#include "formats/plan/envelope.h"
#include "formats/text.h"
#include "repair/io/file_writer.h"
#include "repair/journal/plan_file.h"
#include "scanners/core/error.h"

namespace statefsck {
namespace {

namespace fs = boost::filesystem;

constexpr std::string_view kJournalKind = "journal";
constexpr std::array<std::string_view, 4> kStateNames = {"applying", "applied", "undoing",
                                                         "undone"};

std::optional<std::string> FindStateHome() {
  const char* state = getenv("XDG_STATE_HOME");
  if (state != nullptr && state[0] == '/') return state;
  const char* home_directory = getenv("HOME");
  const passwd* account = getpwuid(geteuid());
  if ((home_directory == nullptr || home_directory[0] != '/') && account != nullptr)
    home_directory = account->pw_dir;
  if (home_directory == nullptr) return std::nullopt;
  return JoinPath(home_directory, ".local/state");
}

void SyncDirectory(const fs::path& path) {
  FileWriter(path.string(), FileWriter::WriteMode::kInPlace).SyncDirectory("");
}

void CreatePrivateDirectory(const fs::path& path) {
  if (fs::is_directory(path)) return;
  CreatePrivateDirectory(path.parent_path());
  if (mkdir(path.c_str(), S_IRWXU) != 0 && (errno != EEXIST || !fs::is_directory(path))) {
    throw Error("cannot create {}: {}", path.string(), GetErrnoMessage());
  }
  SyncDirectory(path.parent_path());
}

}  // namespace

std::optional<JournalDirectory> JournalDirectory::FindDefault(const StoreAddress& store) {
  const std::optional<std::string> state_home = FindStateHome();
  if (!state_home) return std::nullopt;
  const std::string name =
      EncodeHex(ComputeSha256(store.location() + '\0' + store.root())).substr(0, 16);
  return JournalDirectory(JoinPath(*state_home, "statefsck/" + name));
}

std::string JournalDirectory::GetRunPath(const JournalFile& run) const {
  return JoinPath(path_, fmt::format("{:04}-{}.{}", run.number,
                                     kStateNames.at(static_cast<size_t>(run.state)), kJournalKind));
}

std::string JournalDirectory::GetInputPath(const JournalFile& run) const {
  return JoinPath(path_, fmt::format("{:04}-input.txt", run.number));
}

std::vector<JournalFile> JournalDirectory::ListRuns() const {
  std::vector<JournalFile> runs;
  if (!fs::is_directory(path_)) return runs;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    const std::string stem = entry.path().stem().string();
    std::string_view rest = stem;
    const std::optional<int> number = ParseInteger<int>(ConsumeUntil(rest, '-'));
    const auto* state = std::ranges::find(kStateNames, rest);
    if (number && state != kStateNames.end() && entry.path().extension() == ".journal") {
      runs.push_back({*number, static_cast<JournalState>(state - kStateNames.begin()), {}});
    }
  }
  std::ranges::sort(runs, {}, &JournalFile::number);
  return runs;
}

bool JournalDirectory::HasRuns() const { return !ListRuns().empty(); }

std::optional<JournalFile> JournalDirectory::FindLatestRunIf(
    bool (*is_accepted)(JournalState)) const {
  std::vector<JournalFile> runs = ListRuns();
  std::erase_if(runs, [](const JournalFile& run) { return run.state == JournalState::kUndone; });
  if (runs.empty() || !is_accepted(runs.back().state)) return std::nullopt;
  JournalFile run = runs.back();
  const std::string file = GetRunPath(run);
  const auto bytes =
      Blob::Map(*Descriptor(open(file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC)), file);
  RequireIntact(DecodeEnvelope(bytes->GetBytes(), kJournalKind, run.journal), kJournalKind, file);
  for (const Change& change : run.journal.changes()) RequireContained(change.path(), file);
  for (const auto* directories : {&run.journal.directories(), &run.journal.undo_directories()}) {
    for (const DirectoryChanges& directory : *directories) {
      for (const Change& change : directory.changes()) RequireContained(change.path(), file);
    }
  }
  return run;
}

std::optional<JournalFile> JournalDirectory::FindLatestRun() const {
  return FindLatestRunIf([](JournalState /*state*/) { return true; });
}

std::optional<JournalFile> JournalDirectory::FindInterruptedRun() const {
  return FindLatestRunIf([](JournalState state) { return state != JournalState::kApplied; });
}

JournalFile JournalDirectory::BeginRun(Journal journal) const {
  CreatePrivateDirectory(fs::absolute(path_));
  const std::vector<JournalFile> runs = ListRuns();
  JournalFile run{runs.empty() ? 1 : runs.back().number + 1, JournalState::kApplying,
                  std::move(journal)};
  if (run.journal.command().has_standard_input())
    WritePrivateFile(GetInputPath(run), run.journal.command().standard_input());
  Save(run);
  return run;
}

void JournalDirectory::Save(const JournalFile& run) const {
  WritePrivateFile(GetRunPath(run), EncodeEnvelope(kJournalKind, run.journal));
}

void JournalDirectory::SetRunState(JournalFile& run, JournalState state) const {
  const std::string old_name = GetRunPath(run);
  run.state = state;
  fs::rename(old_name, GetRunPath(run));
  SyncDirectory(path_);
}

void JournalDirectory::SaveToQuarantine(const JournalFile& run, const Change& change) const {
  if (!change.before().has_data() || change.before().type() == NODE_LINK) return;
  const fs::path file =
      fs::absolute(path_) / fmt::format("{:04}-quarantine", run.number) / change.path();
  // A znode can have both data and children, and its children were quarantined first.
  const fs::path name = fs::is_directory(file) ? file / ".data" : file;
  CreatePrivateDirectory(name.parent_path());
  WritePrivateFile(name.string(), change.before().data());
}

}  // namespace statefsck
