#pragma once

#include <string>
#include <string_view>

// A path in a source is a list of names joined by "/", without a leading or trailing slash. The
// root is "".
namespace statefsck {

inline std::string JoinPath(std::string_view directory, std::string_view name) {
  std::string path;
  path.reserve(directory.size() + 1 + name.size());
  path = directory;
  if (!directory.empty() && !name.empty()) path += '/';
  return path += name;
}

inline std::string_view GetBaseName(std::string_view path) {
  return path.substr(path.rfind('/') + 1);
}

inline std::string_view GetParentPath(std::string_view path) {
  const size_t slash = path.rfind('/');
  return path.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// Returns whether `path` is `directory` or a descendant of it.
inline bool IsWithin(std::string_view path, std::string_view directory) {
  return directory.empty() || (path.starts_with(directory) &&
                               (path.size() == directory.size() || path[directory.size()] == '/'));
}

// Returns `path` relative to `directory`. Requires IsWithin(path, directory).
inline std::string_view GetRelativePath(std::string_view path, std::string_view directory) {
  return directory.empty() ? path : path.substr(std::min(directory.size() + 1, path.size()));
}

// Returns whether `path` is a descendant of the root, with no NUL and no empty, "." or ".." name.
inline bool IsContainedPath(std::string_view path) {
  const std::string delimited = "/" + std::string(path) + "/";
  return delimited.find('\0') == std::string::npos && delimited.find("//") == std::string::npos &&
         delimited.find("/./") == std::string::npos && delimited.find("/../") == std::string::npos;
}

}  // namespace statefsck
