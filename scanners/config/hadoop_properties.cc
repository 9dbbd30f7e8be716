#include "scanners/config/hadoop_properties.h"

#include <pwd.h>

#include <boost/algorithm/string/predicate.hpp>
#include <boost/filesystem/operations.hpp>
#include <pugixml.hpp>

#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/io/file.h"

namespace statefsck {
namespace {

constexpr int kMaxIncludeDepth = 20;
constexpr int kMaxSubstitutionCount = 20;  // As in Hadoop.

std::string_view GetLocalName(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

// A property's parts may be attributes or elements, and a comment may split an element's text.
std::string GetPropertyPart(pugi::xml_node property, const char* part) {
  std::string text = property.attribute(part).value();
  for (const pugi::xml_node fragment : property.child(part).children()) text += fragment.value();
  return std::string(TrimWhitespace(text));
}

// "NAME", "NAME:-default" for unset or empty, or "NAME-default" for unset.
std::optional<std::string> ExpandEnvironmentVariable(std::string_view reference) {
  const size_t dash = reference.find('-');
  std::string_view name = reference.substr(0, dash);
  const bool default_if_empty = ConsumeSuffix(name, ":");
  const char* value = getenv(std::string(name).c_str());
  if (value != nullptr && (!default_if_empty || value[0] != '\0')) return value;
  if (dash == std::string_view::npos) return std::nullopt;
  return std::string(reference.substr(dash + 1));
}

}  // namespace

void LoadXml(const std::string& path, pugi::xml_document& document) {
  const std::string bytes = ReadNamedFile(path, size_t{64} << 20);
  const pugi::xml_parse_result result = document.load_buffer(bytes.data(), bytes.size());
  if (result) return;
  const std::string text = DecodeText(bytes).value_or(bytes).substr(0, result.offset);
  throw Error("{} is not valid XML at line {}: {}", path, std::ranges::count(text, '\n') + 1,
              result.description());
}

bool Properties::Load(const std::string& path) {
  if (!PathExists(path)) return false;
  Include(path, 0);
  return true;
}

void Properties::Include(const std::string& path, int depth) {
  if (depth > kMaxIncludeDepth) throw Error("{} includes itself", path);
  pugi::xml_document document;
  LoadXml(path, document);
  if (depth == 0 && GetLocalName(document.document_element()) != "configuration") {
    throw Error("{} is not a Hadoop configuration: it has no <configuration> element", path);
  }
  ReadChildren<pugi::xml_node>(document, path, depth);
}

template <typename XmlNode>
void Properties::ReadChildren(XmlNode parent, const std::string& path, int depth) {
  for (const XmlNode child : parent.children()) {
    const std::string_view kind = GetLocalName(child);
    if (child.type() == pugi::node_pcdata && TrimWhitespace(child.value()).starts_with('&')) {
      throw Error("{} includes a file through an XML entity, which is not followed; use xi:include",
                  path);
    }
    if (kind == "configuration") {
      if (depth > kMaxIncludeDepth) throw Error("{} is nested too deeply", path);
      ReadChildren(child, path, depth + 1);
    } else if (kind == "property") {
      Value& value = values_[GetPropertyPart(child, "name")];
      if (!value.final)
        value = {GetPropertyPart(child, "value"), GetPropertyPart(child, "final") == "true"};
    } else if (kind == "include") {
      std::string_view href = TrimWhitespace(child.attribute("href").value());
      if (!Consume(href, "file://")) Consume(href, "file:");
      const std::string included =
          boost::filesystem::absolute(std::string(href),
                                      boost::filesystem::path(path).parent_path())
              .string();
      const XmlNode fallback =
          child.find_child([](XmlNode node) { return GetLocalName(node) == "fallback"; });
      if (fallback && !PathExists(included)) {
        ReadChildren(fallback, path, depth + 1);
      } else {
        Include(included, depth + 1);
      }
    }
  }
}

void Properties::SetDefault(const std::string& name, std::string value) {
  Value& existing = values_[name];
  if (existing.text.empty()) existing.text = std::move(value);
}

std::optional<std::string> Properties::Lookup(std::string_view variable) const {
  if (Consume(variable, "env.")) return ExpandEnvironmentVariable(variable);
  if (const passwd* user = variable.starts_with("user.") ? getpwuid(geteuid()) : nullptr) {
    if (variable == "user.name") return user->pw_name;
    if (variable == "user.home") return user->pw_dir;
  }
  const auto found = values_.find(variable);
  if (found == values_.end() || found->second.text.empty()) return std::nullopt;
  return found->second.text;
}

std::optional<std::string> Properties::Get(std::string_view name) const {
  std::optional<std::string> text = Lookup(name);
  for (int count = 0; text; ++count) {
    // Expand the innermost reference first.
    const size_t end = text->find('}', text->find("${"));
    if (end == std::string::npos) break;
    const size_t start = text->rfind("${", end);
    const std::optional<std::string> value = Lookup(text->substr(start + 2, end - start - 2));
    if (!value) break;
    if (count == kMaxSubstitutionCount) throw Error("the setting {} refers to itself", name);
    text->replace(start, end + 1 - start, *value);
  }
  return text;
}

std::optional<std::string> Properties::Get(std::initializer_list<std::string_view> names) const {
  for (const std::string_view name : names) {
    if (std::optional<std::string> value = Get(name)) return value;
  }
  return std::nullopt;
}

bool Properties::GetBool(std::string_view name, bool fallback) const {
  const std::string text = Get(name).value_or("");
  return boost::iequals(text, "true") || (fallback && !boost::iequals(text, "false"));
}

std::optional<int64_t> Properties::GetNumber(std::string_view name) const {
  const std::optional<std::string> text = Get(name);
  if (!text) return std::nullopt;
  std::string_view digits = *text;
  const int base = Consume(digits, "0x") ? 16 : 10;
  const std::optional<int64_t> number = ParseInteger<int64_t>(digits, base);
  if (!number) throw Error("the setting {} is \"{}\", which is not a whole number", name, *text);
  return number;
}

std::vector<std::string> Properties::GetList(std::string_view name) const {
  return SplitList(Get(name).value_or(""));
}

std::vector<std::string> SplitList(std::string_view text) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    if (const std::string_view part = TrimWhitespace(ConsumeUntil(text, ',')); !part.empty())
      parts.emplace_back(part);
  }
  return parts;
}

}  // namespace statefsck
