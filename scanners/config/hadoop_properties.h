#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pugi {
class xml_document;
}

namespace statefsck {

// Parses an XML file. Throws an Error with the line number if it is malformed.
void LoadXml(const std::string& path, pugi::xml_document& document);

// The settings in Hadoop's XML files. Names and values are trimmed, and an empty value is unset.
class Properties {
 public:
  // Later files override earlier ones, except for final properties. Returns false if `path` does
  // not exist.
  bool Load(const std::string& path);

  void SetDefault(const std::string& name, std::string value);

  // Returns the value with ${...} expanded. With several `names`, uses the first that is set.
  std::optional<std::string> Get(std::string_view name) const;
  std::optional<std::string> Get(std::initializer_list<std::string_view> names) const;
  bool GetBool(std::string_view name, bool fallback) const;
  std::optional<int64_t> GetNumber(std::string_view name) const;
  std::vector<std::string> GetList(std::string_view name) const;

 private:
  struct Value {
    std::string text;
    bool final = false;
  };

  void Include(const std::string& path, int depth);
  template <typename XmlNode>
  void ReadChildren(XmlNode parent, const std::string& path, int depth);
  std::optional<std::string> Lookup(std::string_view variable) const;

  std::map<std::string, Value, std::less<>> values_;
};

// The trimmed, non-empty parts of a comma-separated list.
std::vector<std::string> SplitList(std::string_view text);

}  // namespace statefsck
