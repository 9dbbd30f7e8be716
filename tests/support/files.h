#pragma once

#include <map>
#include <string>
#include <string_view>

namespace statefsck::test {

// A new directory that the destructor removes recursively.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& GetPath() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

std::string ReadFile(const std::string& path);
// Creates missing parent directories.
void WriteFile(const std::string& path, std::string_view bytes);
void CopyDirectory(const std::string& from, const std::string& to);

// Resolves `path` against the root of the source tree.
std::string GetProjectPath(std::string_view path);

// Maps each relative path to the metadata and content that an undo must restore.
using DirectorySnapshot = std::map<std::string, std::string>;
DirectorySnapshot ReadDirectorySnapshot(const std::string& directory);

// Writes a Hadoop configuration file.
void WriteSiteXml(const std::string& path, const std::map<std::string, std::string>& settings);

std::string FlipBit(std::string bytes, size_t offset, int bit = 0);

// Returns an unused loopback port.
int FindFreePort();

}  // namespace statefsck::test
