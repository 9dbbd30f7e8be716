#pragma once

#include <unistd.h>

#include <filesystem>

#include "tests/support/files.h"
#include "tests/support/process.h"

namespace statefsck::test {

// Runs statefsck without root privileges: as "nobody" under root, otherwise as the current user.
class UnprivilegedRunner {
 public:
  // Copies the executable, since other users may have no access to the build directory.
  UnprivilegedRunner() { std::filesystem::copy(STATEFSCK_PROGRAM, directory_ / "statefsck"); }

  Result RunStatefsck(const ArgumentList& arguments) const {
    const ArgumentList prefix =
        geteuid() == 0 ? ArgumentList{"setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"}
                       : ArgumentList();
    return RunProgram(prefix + ArgumentList{directory_ / "statefsck"} + arguments,
                      {"YARN_CONF_DIR=", "HADOOP_CONF_DIR="});
  }

 private:
  TemporaryDirectory directory_;
};

}  // namespace statefsck::test
