#pragma once

#include <string>

#include "formats/path.h"
#include "scanners/core/source.h"
#include "scanners/io/file.h"

namespace statefsck {

// A local directory. Symbolic links are entries and are never followed.
class DirectorySource : public Source {
 public:
  // Throws if `path` cannot be opened.
  explicit DirectorySource(const std::string& path)
      : path_(path), root_(OpenNamedDirectory(path)) {}

  Backend GetBackend() const override { return Backend::kFileSystem; }
  void Walk(std::string_view root, const Visitor& visit) const override;
  void WalkWithMetadata(std::string_view root, const Visitor& visit) const override;
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;
  std::shared_ptr<const Blob> Open(std::string_view path) const override;
  std::string FormatPath(std::string_view path) const override { return JoinPath(path_, path); }

 private:
  std::string path_;
  Descriptor root_;
};

}  // namespace statefsck
