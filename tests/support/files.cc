#include "tests/support/files.h"

#include <netinet/in.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>

#include "formats/digest.h"
#include "scanners/core/error.h"
#include "scanners/io/file.h"

namespace statefsck::test {

namespace stdfs = std::filesystem;

TemporaryDirectory::TemporaryDirectory()
    : path_(stdfs::canonical(stdfs::temp_directory_path()) / "statefsck-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr)
    throw Error("cannot create {}: {}", path_, GetErrnoMessage());
  chmod(path_.c_str(), 0755);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  stdfs::remove_all(path_, ignored);
}

std::string ReadFile(const std::string& path) { return ReadNamedFile(path); }

void WriteFile(const std::string& path, std::string_view bytes) {
  stdfs::create_directories(stdfs::path(path).parent_path());
  std::ofstream file(path, std::ios::binary);
  if (!(file << bytes).flush()) throw Error("cannot write {}", path);
}

void CopyDirectory(const std::string& from, const std::string& to) {
  stdfs::create_directories(to);
  stdfs::copy(from, to, stdfs::copy_options::recursive | stdfs::copy_options::copy_symlinks);
}

std::string GetProjectPath(std::string_view path) {
  return STATEFSCK_SOURCE_DIR "/" + std::string(path);
}

DirectorySnapshot ReadDirectorySnapshot(const std::string& directory) {
  DirectorySnapshot snapshot;
  for (const stdfs::directory_entry& entry : stdfs::recursive_directory_iterator(directory)) {
    Metadata metadata;
    ReadMetadata(AT_FDCWD, entry.path(), metadata);
    std::string content;
    if (S_ISREG(metadata.mode())) {
      content = EncodeHex(ComputeSha256(ReadFile(entry.path())));
    } else {
      metadata.clear_modified_ns();
      if (entry.is_symlink()) content = stdfs::read_symlink(entry.path());
    }
    snapshot[entry.path().string().substr(directory.size() + (directory.ends_with('/') ? 0 : 1))] =
        metadata.ShortDebugString() + " " + content;
  }
  return snapshot;
}

void WriteSiteXml(const std::string& path, const std::map<std::string, std::string>& settings) {
  std::string text = "<?xml version=\"1.0\"?>\n<configuration>\n";
  for (const auto& [name, value] : settings) {
    text += fmt::format("  <property>\n    <name>{}</name>\n    <value>{}</value>\n  </property>\n",
                        name, value);
  }
  WriteFile(path, text + "</configuration>\n");
}

std::string FlipBit(std::string bytes, size_t offset, int bit) {
  bytes.at(offset) = static_cast<char>(bytes.at(offset) ^ (1 << bit));
  return bytes;
}

int FindFreePort() {
  const Descriptor probe(socket(AF_INET, SOCK_STREAM, 0));
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* generic = reinterpret_cast<sockaddr*>(&address);
  if (bind(*probe, generic, size) != 0 || getsockname(*probe, generic, &size) != 0) {
    throw Error("no free port: {}", GetErrnoMessage());
  }
  return ntohs(address.sin_port);
}

}  // namespace statefsck::test
