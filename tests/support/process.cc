#include "tests/support/process.h"

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <chrono>
#include <csignal>

#include "scanners/core/error.h"
#include "scanners/io/file.h"
#include "tests/support/files.h"

namespace statefsck::test {
namespace {

pid_t Spawn(const ArgumentList& command, const ArgumentList& environment, int in, int out,
            int err) {
  const ArgumentList full_command =
      environment.empty() ? command : ArgumentList{"env"} + environment + command;
  std::vector<char*> arguments;
  for (const std::string& argument : full_command)
    arguments.push_back(const_cast<char*>(argument.c_str()));
  arguments.push_back(nullptr);
  // Not fork(): the child's peak RSS would start at that of this process.
  const pid_t pid =
      vfork();  // NOLINT(clang-analyzer-security.insecureAPI.vfork, bugprone-unsafe-functions)
  if (pid != 0) return pid;
  signal(SIGINT, SIG_DFL);  // A background job would inherit SIG_IGN.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  dup2(in, STDIN_FILENO);
  dup2(out, STDOUT_FILENO);
  dup2(err, STDERR_FILENO);
  execvp(arguments[0], arguments.data());
  _exit(127);
}

std::string ReadCapturedOutput(const Descriptor& file) {
  return std::string(Blob::Map(*file, "output")->GetBytes());
}

}  // namespace

ArgumentList operator+(ArgumentList first, const ArgumentList& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

int GetEnvironmentNumber(const char* name, int default_value) {
  return getenv(name) != nullptr ? std::stoi(getenv(name)) : default_value;
}

Result RunProgram(const ArgumentList& command, const ArgumentList& environment) {
  const Descriptor null_input(open("/dev/null", O_RDONLY | O_CLOEXEC));
  const Descriptor out(memfd_create("out", MFD_CLOEXEC));
  const Descriptor err(memfd_create("err", MFD_CLOEXEC));
  const auto start = std::chrono::steady_clock::now();
  int status = 0;
  rusage usage{};
  wait4(Spawn(command, environment, *null_input, *out, *err), &status, 0, &usage);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), ReadCapturedOutput(out),
          ReadCapturedOutput(err), elapsed.count(), usage.ru_maxrss};
}

namespace {

ArgumentList GetStatefsckEnvironment() {
  static const TemporaryDirectory state;
  return {"XDG_STATE_HOME=" + state.GetPath(),
          "YARN_CONF_DIR=", "HADOOP_CONF_DIR=", "STATEFSCK_ZK_AUTH=", "HADOOP_USER_NAME="};
}

std::string GetStatefsckPath() {
  const char* override_path = getenv("STATEFSCK_PROGRAM");
  return override_path != nullptr ? override_path : STATEFSCK_PROGRAM;
}

}  // namespace

Result RunStatefsck(const ArgumentList& arguments, const ArgumentList& environment) {
  return RunProgram(ArgumentList{GetStatefsckPath()} + arguments,
                    GetStatefsckEnvironment() + environment);
}

Result RunPrintedCommand(std::string_view output, std::string_view prefix,
                         std::string_view suffix) {
  const size_t start = output.find(prefix);
  if (start == std::string_view::npos) throw Error("no `{}` in: {}", prefix, output);
  const size_t end = std::min(output.find('\n', start), output.find(" ; ", start));
  const std::string script = fmt::format(R"(statefsck() {{ "$0" "$@"; }}; {}{})",
                                         output.substr(start, end - start), suffix);
  return RunProgram({"sh", "-c", script, GetStatefsckPath()}, GetStatefsckEnvironment());
}

Daemon::Daemon(const ArgumentList& command, const ArgumentList& environment) {
  int in[2];
  int out[2];
  if (pipe2(in, O_CLOEXEC) != 0 || pipe2(out, O_CLOEXEC) != 0)
    throw Error("pipe: {}", GetErrnoMessage());
  pid_ = Spawn(command, environment, *Descriptor(in[0]), *Descriptor(out[1]), STDERR_FILENO);
  child_stdin_ = fdopen(in[1], "w");
  child_stdout_ = fdopen(out[0], "r");
}

Daemon::~Daemon() {
  if (pid_ != 0) kill(pid_, SIGKILL);
  CloseInputAndWait();
  std::fclose(child_stdout_);
}

void Daemon::CloseInputAndWait() {
  if (child_stdin_ != nullptr) std::fclose(std::exchange(child_stdin_, nullptr));
  if (pid_ != 0) waitpid(std::exchange(pid_, 0), nullptr, 0);
}

bool Daemon::IsRunning() {
  if (pid_ != 0 && waitpid(pid_, nullptr, WNOHANG) == pid_) pid_ = 0;
  return pid_ != 0;
}

Json Daemon::ReceiveResponse() {
  std::string line;
  for (int c = std::fgetc(child_stdout_); c != '\n'; c = std::fgetc(child_stdout_)) {
    if (c == EOF) throw Error("the helper process has exited");
    line.push_back(static_cast<char>(c));
  }
  return Json::parse(line);
}

Json Daemon::SendRequest(const Json& request) {
  fmt::print(child_stdin_, "{}\n", request.dump());
  std::fflush(child_stdin_);
  return ReceiveResponse();
}

}  // namespace statefsck::test
