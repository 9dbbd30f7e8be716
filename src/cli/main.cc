// Sets the process up, runs one command, and turns exceptions into exit codes.
#include <google/protobuf/stubs/logging.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <boost/filesystem/exception.hpp>
#include <csignal>

#include "formats/text.h"
#include "repair/core/error.h"
#include "repair/core/progress.h"
#include "src/cli/command_line.h"
#include "src/commands/commands.h"

namespace statefsck {
namespace {

int ReportError(std::string_view cause, int exit_code) {
  std::fflush(stdout);
  spdlog::error("{}", EscapeControlCharacters(cause));
  // Re-raise the signal, so that a calling shell script stops too.
  if (ProgressReporter::GetCaughtSignal() != 0) std::raise(ProgressReporter::GetCaughtSignal());
  return exit_code;
}

// Large files are memory-mapped, so an I/O error in one raises SIGBUS.
void OnUnreadablePage(int /*signal*/) {
  constexpr std::string_view kMessage =
      "statefsck: a file shrank, or its disk failed, while it was read\n";
  [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, kMessage.data(), kMessage.size());
  _exit(kExitCannotRun);
}

void SetUpLogging() {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("statefsck"));
  spdlog::set_pattern("statefsck: %v");
  spdlog::set_level(isatty(STDERR_FILENO) == 1 ? spdlog::level::info : spdlog::level::warn);
  // Java accepts invalid UTF-8 in a record, so protobuf's messages about it are suppressed.
  google::protobuf::SetLogHandler(nullptr);
}

}  // namespace
}  // namespace statefsck

int main(int argc, char** argv) {
  using statefsck::kExitCannotRun;
  using statefsck::ReportError;
  // A write beyond RLIMIT_FSIZE must fail with EFBIG instead of terminating the process.
  std::signal(SIGXFSZ, SIG_IGN);
  // Exit silently if the reader closes the pipe.
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGBUS, statefsck::OnUnreadablePage);
  try {
    statefsck::SetUpLogging();
    const int exit_code = statefsck::CommandLine().Run(argc, argv);
    if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0) {
      throw std::system_error(errno, std::generic_category(), "cannot write the report");
    }
    return exit_code;
  } catch (const statefsck::WriteRefusedError& refusal) {
    return ReportError(std::string("refused: ") + refusal.what(), statefsck::kExitRefused);
  } catch (const boost::filesystem::filesystem_error& error) {
    return ReportError(error.path1().string() + ": " + error.code().message(), kExitCannotRun);
  } catch (const std::bad_alloc&) {
    return ReportError(statefsck::kOutOfMemoryMessage, kExitCannotRun);
  } catch (const std::exception& error) {
    return ReportError(error.what(), kExitCannotRun);
  }
}
