#pragma once

#include <atomic>
#include <span>

#include "scanners/core/arena.h"
#include "scanners/core/source.h"

namespace statefsck {

// Entries in memory. Call Add() for each, then Finalize(), before any read.
class MemorySource : public Source, public std::enable_shared_from_this<MemorySource> {
 public:
  explicit MemorySource(Backend backend);

  // Later Add() calls do not copy data and sidecars, which `owners` keep alive.
  void BorrowFrom(std::vector<std::shared_ptr<const void>> owners) { owners_ = std::move(owners); }

  // Sets the ACL of the znodes that are added without one. Call it before Add().
  void SetDefaultAcl(std::string acl) { default_acl_ = std::move(acl); }

  // Copies `entry`. A worker's later entry replaces its earlier one at the same path, except that a
  // file and a sidecar-only entry are merged.
  void Add(const Entry& entry, int worker = 0);
  // Sorts the entries, and creates their missing ancestor directories or znodes.
  void Finalize();

  Backend GetBackend() const override { return backend_; }
  void Walk(std::string_view root, const Visitor& visit) const override;
  void WalkWithMetadata(std::string_view root, const Visitor& visit) const override {
    Walk(root, visit);
  }
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;
  std::shared_ptr<const Blob> Open(std::string_view path) const override;

  // In order of path, so a parent comes before its children.
  std::span<const Entry* const> GetEntries() const { return entries_; }

 private:
  struct Shard {
    Arena arena;
    std::vector<const Entry*> entries;
  };

  void MergeShards();
  const Entry* Find(std::string_view path) const;
  // The fault of the nearest directory at or above `path`, if it has one.
  std::optional<ReadError> FindListingError(std::string_view path) const;

  Backend backend_;
  std::string default_acl_;
  std::atomic<bool> has_faults_ = false;
  std::vector<std::shared_ptr<const void>> owners_;
  ArenaPool pool_;
  std::vector<Shard> shards_;
  std::vector<const Entry*> entries_;
};

enum class CacheMode : uint8_t { kContent, kContentAndMetadata };

// Returns an in-memory copy of `source`, for callers that read most entries individually.
std::shared_ptr<const Source> CacheSource(const std::shared_ptr<const Source>& source,
                                          CacheMode cache_mode);

}  // namespace statefsck
