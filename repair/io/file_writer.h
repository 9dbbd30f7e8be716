#pragma once

#include <string>
#include <string_view>

#include "scanners/io/file.h"

namespace statefsck {

// The temporary name of a file before its rename. Every daemon ignores or deletes a leftover file
// with this name.
inline constexpr const char* kStagingName = ".statefsck.tmp";

// The staging directory of kInBulk, where all files are written and synced before the first rename.
inline constexpr const char* kStagingDirectory = ".statefsck.staging";

// Writes nodes below the local directory `root`, without following symbolic links. Failures throw
// an Error that names the path.
class FileWriter {
 public:
  enum class WriteMode {
    kInPlace,  // Each file is replaced atomically and durably; its owner must be preserved.
    kInBulk,   // As kInPlace, but files come from Stage() and are durable only after Sync().
    kNewTree,  // The tree has no reader until Sync(). Owners are preserved if permitted.
  };

  FileWriter(std::string root, WriteMode write_mode);
  static std::vector<FileWriter> CreateWorkerWriters(const std::string& root, WriteMode write_mode);

  // Replaces the entry at `path`, unless it is a non-empty directory, with `node` and its sidecar.
  // A removal is durable only after SyncDirectory() of its parent.
  void Write(std::string_view path, const Node& node, int slot = 0);
  // Writes the files of `node` to kStagingDirectory, for the Write() with the same `slot`.
  void Stage(std::string_view path, const Node& node, int slot);
  void ClearStaging();

  void SyncDirectory(std::string_view path);
  void Sync();

 private:
  // The maximum permissions of a new entry without recorded metadata.
  struct AccessLimit {
    uint32_t file_mode = 0;
    bool allows_acl = false;
  };

  Metadata ChooseMetadata(std::string_view path, const Node& node) const;
  const AccessLimit& GetAccessLimit() const;
  void CreateWithSidecar(int directory, const std::string& name, const Node& node,
                         const Metadata& metadata) const;
  void MoveFromStaging(int directory, const std::string& name, const Node& node, int slot) const;
  void Clear(int directory, const std::string& name, NodeType new_type) const;
  void Create(int directory, const std::string& name, NodeType type, std::string_view data,
              const Metadata& metadata) const;
  void SetMetadata(int file, const Metadata& metadata) const;
  void Require(bool succeeded, std::string_view action) const;

  std::string root_path_;
  Descriptor root_;
  WriteMode write_mode_;
  std::string current_path_;  // For error messages.
  mutable std::optional<AccessLimit> access_limit_;
};

// Creates or replaces a file that only its owner can read, atomically and durably.
void WritePrivateFile(const std::string& path, std::string bytes);

}  // namespace statefsck
