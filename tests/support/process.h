#pragma once

#include <sys/types.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

namespace statefsck::test {

using Json = nlohmann::json;
using ArgumentList = std::vector<std::string>;

ArgumentList operator+(ArgumentList first, const ArgumentList& second);

struct Result {
  int exit_code = 0;  // 128 + the signal number if the process was killed.
  std::string out;
  std::string err;
  double seconds = 0;
  long peak_kb = 0;

  Json ParseJson() const { return Json::parse(out); }
};

// Returns the integer in the environment variable `name`, or `default_value` if it is unset.
int GetEnvironmentNumber(const char* name, int default_value);

// Whether `tests/run.sh --full` requested each complete matrix rather than a sample.
inline bool IsFullRun() { return GetEnvironmentNumber("STATEFSCK_FULL", 0) != 0; }

// Runs `command` with empty stdin until it exits. `environment` adds "NAME=value" variables.
Result RunProgram(const ArgumentList& command, const ArgumentList& environment = {});

// Runs the built statefsck, or $STATEFSCK_PROGRAM, isolated from the user's journals and Hadoop
// configuration.
Result RunStatefsck(const ArgumentList& arguments, const ArgumentList& environment = {});

// Runs, in a shell, the text of `output` from the first `prefix` to the end of its line or " ; ",
// with `suffix` appended. Throws if `output` has no `prefix`.
Result RunPrintedCommand(std::string_view output, std::string_view prefix,
                         std::string_view suffix = "");

// A background child process, killed by the destructor or when the test process dies.
class Daemon {
 public:
  explicit Daemon(const ArgumentList& command, const ArgumentList& environment = {});
  Daemon(const Daemon&) = delete;
  Daemon& operator=(const Daemon&) = delete;
  ~Daemon();

  // For a child that uses JSON lines on stdin and stdout. Both throw if it has exited.
  Json ReceiveResponse();
  Json SendRequest(const Json& request);

  // Closes the child's stdin and waits for it to exit.
  void CloseInputAndWait();
  bool IsRunning();

 private:
  pid_t pid_ = 0;
  FILE* child_stdin_ = nullptr;
  FILE* child_stdout_ = nullptr;
};

}  // namespace statefsck::test
