#include "repair/targets/remote_lock.h"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "formats/digest.h"
#include "formats/path.h"
#include "formats/text.h"
#include "repair/core/error.h"
#include "scanners/io/file.h"

namespace statefsck {
namespace {

// Identifies the host, boot and PID namespace, which together scope a process id.
std::string GetMachineId() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  struct stat pid_namespace{};
  stat("/proc/self/ns/pid", &pid_namespace);
  std::string boot;
  const auto id =
      ReadToEnd(*Descriptor(open("/proc/sys/kernel/random/boot_id", kOpenToRead)), boot);
  return fmt::format(
      "{}-{}-", host.data(),
      EncodeHex(ComputeSha256(fmt::format("{} {}", id.value_or(""), pid_namespace.st_ino)))
          .substr(0, 8));
}

bool IsHolderDead(std::string_view holder, std::string_view machine) {
  const auto process = Consume(holder, machine) ? ParseInteger<pid_t>(holder) : std::nullopt;
  return process > 0 && kill(*process, 0) != 0 && errno == ESRCH;
}

}  // namespace

RemoteLock::RemoteLock(const Source& server, std::string_view root,
                       const std::function<bool(const std::string&)>& create,
                       std::function<void(const std::string&)> remove, std::string_view advice)
    : remove_(std::move(remove)) {
  const std::string prefix = fmt::format("statefsck-lock.{}.", GetBaseName(root));
  const std::string machine = GetMachineId();
  const std::string_view parent = GetParentPath(root);
  path_ = JoinPath(parent, prefix + machine + std::to_string(getpid()));
  const bool is_created = create(path_);
  try {
    const ChildList children = server.ListChildren(parent);
    if (!children && !is_created && children.error().fault == FAULT_DENIED) return;
    if (!children)
      throw Error("cannot list /{} for other runs' locks: {}", parent, children.error().detail);
    for (const Child& child : *children) {
      const std::string path = JoinPath(parent, child.name);
      std::string_view holder = child.name;
      if (path == path_ || !Consume(holder, prefix)) continue;
      if (!IsHolderDead(holder, machine))
        throw WriteRefusedError("another statefsck is writing to this store, and holds /{}. {}",
                                path, advice);
      remove_(path);
    }
  } catch (...) {
    Release();
    throw;
  }
}

void RemoteLock::Release() const noexcept {
  try {
    remove_(path_);
  } catch (...) {  // NOLINT(bugprone-empty-catch)
    // The next run on this host removes the stale lock.
  }
}

}  // namespace statefsck
