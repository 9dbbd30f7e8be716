#pragma once

#include <functional>
#include <string>

#include "scanners/core/source.h"

namespace statefsck {

// A lock on a remote store. Each run creates its own lock node beside the store, and proceeds only
// if it then lists no other. Stale nodes of dead processes on this host are removed.
class RemoteLock {
 public:
  // `create` and `remove` take a path in `server`; `create` returns false if permission is denied.
  // `advice` explains how to remove a stale lock of another host. Throws a WriteRefusedError if
  // another run holds the lock.
  RemoteLock(const Source& server, std::string_view root,
             const std::function<bool(const std::string&)>& create,
             std::function<void(const std::string&)> remove, std::string_view advice);
  RemoteLock(const RemoteLock&) = delete;
  RemoteLock& operator=(const RemoteLock&) = delete;
  ~RemoteLock() { Release(); }

 private:
  void Release() const noexcept;

  std::function<void(const std::string&)> remove_;
  std::string path_;
};

}  // namespace statefsck
