// An LD_PRELOAD library for statefsck. It counts the calls that modify a file, and at call number
// $STATEFSCK_FAIL_AT injects the failure that $STATEFSCK_FAILURE selects:
//
//   kill       raises SIGKILL.
//   interrupt  raises SIGINT.
//   swap       renames $STATEFSCK_SWAP_FROM to $STATEFSCK_SWAP_TO, as another process might.
//   nolock     makes every flock() fail, as on a file system without a lock manager.
//   full       makes that call and all later ones fail with ENOSPC.
//   power      rolls back unsynced changes, then raises SIGKILL; also rolls back at a normal exit.
//
// Unlinked and replaced files are retained in the directory $STATEFSCK_LIMBO. Syncs are simulated.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

namespace {

template <typename Result = int, typename... Arguments>
Result CallLibc(const char* name, Arguments... arguments) {
  return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

std::string ResolvePath(int directory, const char* name) {
  if (name[0] == '/' || directory == AT_FDCWD) return name;
  std::string path(4096, '\0');
  path.resize(
      readlink(("/proc/self/fd/" + std::to_string(directory)).c_str(), path.data(), path.size()));
  return name[0] == '\0' ? path : path + "/" + name;
}

ino_t GetInode(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? status.st_ino : 0;
}

class SimulatedDisk {
 public:
  ~SimulatedDisk() { RollBackUnsynced(); }

  // On power loss, `roll_back` reverses `call` unless `sync_path` has been synced since.
  template <typename Call>
  long Change(bool needs_space, const std::string& sync_path, Call call,
              std::function<void()> roll_back) {
    if (InjectFailure() && needs_space) return -1;
    const long result = call();
    if (result >= 0) unsynced_.emplace_back(GetInode(sync_path), std::move(roll_back));
    return result;
  }

  // An `inode` of 0 syncs the entire file system.
  int SyncInode(ino_t inode) {
    if (InjectFailure()) return -1;
    std::erase_if(unsynced_,
                  [&](const auto& change) { return inode == 0 || change.first == inode; });
    return 0;
  }

  std::string MakeUnsyncedPath() {
    return unsynced_directory_ + "/" + std::to_string(getpid()) + "-" +
           std::to_string(++unsynced_path_count_);
  }

  // In "power" mode, hard-links `path` and returns the link's path. Otherwise returns "".
  std::string Keep(const std::string& path) {
    const std::string name = MakeUnsyncedPath();
    return failure_ == "power" && link(path.c_str(), name.c_str()) == 0 ? name : "";
  }

  std::recursive_mutex guard;

 private:
  bool InjectFailure() {
    if (--remaining_call_count_ == 0 && failure_ == "interrupt") std::raise(SIGINT);
    if (remaining_call_count_ == 0 && failure_ == "swap")
      CallLibc("rename", std::getenv("STATEFSCK_SWAP_FROM"), std::getenv("STATEFSCK_SWAP_TO"));
    if (remaining_call_count_ > 0 || failure_ == "interrupt" || failure_ == "swap") return false;
    RollBackUnsynced();
    if (failure_ != "full") std::raise(SIGKILL);
    errno = ENOSPC;
    return true;
  }

  void RollBackUnsynced() {
    for (; failure_ == "power" && !unsynced_.empty(); unsynced_.pop_back())
      unsynced_.back().second();
  }

  long remaining_call_count_ = std::strtol(std::getenv("STATEFSCK_FAIL_AT"), nullptr, 10);
  std::string failure_ = std::getenv("STATEFSCK_FAILURE");
  std::string unsynced_directory_ = std::getenv("STATEFSCK_LIMBO");
  std::vector<std::pair<ino_t, std::function<void()>>> unsynced_;
  int unsynced_path_count_ = 0;
};

SimulatedDisk& GetDisk() {
  static SimulatedDisk disk;
  return disk;
}

std::string GetParentDirectory(const std::string& path) { return path.substr(0, path.rfind('/')); }
void RenamePath(const std::string& from, const std::string& to) {
  CallLibc("rename", from.c_str(), to.c_str());
}

template <typename Call>
int CreateEntry(const std::string& path, Call call) {
  const std::scoped_lock lock(GetDisk().guard);
  return static_cast<int>(GetDisk().Change(
      true, GetParentDirectory(path), call,
      [path, unsynced_path = GetDisk().MakeUnsyncedPath()] { RenamePath(path, unsynced_path); }));
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
extern "C" {
ssize_t write(int file, const void* bytes, size_t size) {
  const auto call = [&] { return CallLibc<ssize_t>("write", file, bytes, size); };
  struct stat status{};
  if (file <= 2 || fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return call();
  const std::scoped_lock lock(GetDisk().guard);
  const std::string path = ResolvePath(file, "");
  return GetDisk().Change(true, path, call,
                          [link_path = GetDisk().Keep(path), size = status.st_size] {
                            if (truncate(link_path.c_str(), size) != 0) std::abort();
                          });
}

int openat(int directory, const char* name, int flags, ...) {
  va_list variadic_arguments;
  va_start(variadic_arguments, flags);
  const mode_t mode = (flags & O_CREAT) != 0 ? va_arg(variadic_arguments, mode_t) : 0;
  va_end(variadic_arguments);
  const auto call = [&] { return CallLibc("openat", directory, name, flags, mode); };
  return (flags & O_CREAT) != 0 ? CreateEntry(ResolvePath(directory, name), call) : call();
}

int mkdirat(int directory, const char* name, mode_t mode) noexcept {
  return CreateEntry(ResolvePath(directory, name),
                     [&] { return CallLibc("mkdirat", directory, name, mode); });
}
int mkdir(const char* path, mode_t mode) noexcept { return mkdirat(AT_FDCWD, path, mode); }

int renameat(int from_directory, const char* from_name, int to_directory,
             const char* to_name) noexcept {
  const std::scoped_lock lock(GetDisk().guard);
  const std::string from = ResolvePath(from_directory, from_name);
  const std::string to = ResolvePath(to_directory, to_name);
  return static_cast<int>(GetDisk().Change(
      true, GetParentDirectory(to),
      [&] { return CallLibc("renameat", from_directory, from_name, to_directory, to_name); },
      [from, to, replaced = GetDisk().Keep(to), unsynced_path = GetDisk().MakeUnsyncedPath()] {
        RenamePath(to, GetInode(GetParentDirectory(from)) != 0 ? from : unsynced_path);
        RenamePath(replaced, to);
      }));
}
int rename(const char* from, const char* to) noexcept {
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}

// A removal succeeds even on a full disk.
int unlinkat(int directory, const char* name, int flags) noexcept {
  const std::scoped_lock lock(GetDisk().guard);
  const std::string path = ResolvePath(directory, name);
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return -1;
  return static_cast<int>(GetDisk().Change(
      false, GetParentDirectory(path), [&] { return CallLibc("unlinkat", directory, name, flags); },
      [path, status, link_path = GetDisk().Keep(path)] {
        S_ISDIR(status.st_mode) ? void(CallLibc("mkdir", path.c_str(), status.st_mode))
                                : RenamePath(link_path, path);
      }));
}

// A function named flock would hide `struct flock`.
int LockFile(int file, int operation) asm("flock");
int LockFile(int file, int operation) {
  const char* failure = getenv("STATEFSCK_FAILURE");
  if (failure == nullptr || std::string(failure) != "nolock")
    return CallLibc("flock", file, operation);
  errno = ENOLCK;
  return -1;
}

int fsync(int file) {
  const std::scoped_lock lock(GetDisk().guard);
  return GetDisk().SyncInode(GetInode(ResolvePath(file, "")));
}
int syncfs(int /*file*/) noexcept {
  const std::scoped_lock lock(GetDisk().guard);
  return GetDisk().SyncInode(0);
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
