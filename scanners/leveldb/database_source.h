#pragma once

#include "scanners/leveldb/memory_env.h"

namespace statefsck::ldb {

// Reads a database through the LevelDB library, without verifying checksums.
class DatabaseSource : public Source {
 public:
  // `split_keys` partition Walk() among the workers. Returns null if the database fails to open.
  static std::shared_ptr<const Source> TryOpen(const SourceDirectory& directory,
                                               std::vector<std::string> split_keys,
                                               leveldb::Status& status);

  Backend GetBackend() const override { return Backend::kLevelDb; }
  void Walk(std::string_view root, const Visitor& visit) const override;
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;

 private:
  explicit DatabaseSource(const SourceDirectory& directory) : env_(directory) {}

  // Visits the keys in [`first`, `end`). An empty `end` means no upper bound.
  void Scan(const std::string& first, const std::string& end,
            const std::function<void(const Entry&)>& visit) const;

  MemoryEnv env_;
  std::shared_ptr<leveldb::DB> database_;
  std::vector<std::string> split_keys_;
};

}  // namespace statefsck::ldb
