#pragma once

#include <memory>

#include "repair/core/change.h"
#include "scanners/discovery/store.h"

namespace statefsck {

// The only interface that modifies a store. An instance holds the store's locks.
class Target {
 public:
  virtual ~Target() = default;

  // For a database backend, returns the file changes that implement the record `changes`. With
  // `rewrite`, all storage files are replaced. Writes nothing.
  virtual DirectoryChangeList Encode(const Store& /*store*/, const Changes& /*changes*/,
                                     bool /*rewrite*/) const {
    return {};
  }

  // Applies `changes`, or their encoded form `directories`, in order and durably. Each may already
  // be fully or partially applied. A node without metadata gets the daemon's defaults.
  virtual void Write(const Journal& journal, const Changes& changes,
                     const DirectoryChangeList& directories) = 0;
};

// Throws a WriteRefusedError if the store is in use, or cannot safely be written in place.
std::unique_ptr<Target> LockTarget(const Store& store);

}  // namespace statefsck
