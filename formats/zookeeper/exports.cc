#include "formats/zookeeper/exports.h"

#include <nlohmann/json.hpp>

#include "formats/digest.h"
#include "formats/path.h"
#include "formats/text.h"
#include "formats/zookeeper/acl.h"

namespace statefsck::zookeeper {
namespace {

constexpr size_t kMaxExportDepth = 100;
constexpr std::string_view kHeading = "ZNode Details (count=";

bool StartsWithPath(std::string_view json) {
  return json.starts_with('{') && TrimWhitespace(json.substr(1)).starts_with("\"/");
}

bool AddExportedZnode(std::string_view path, const Znode& node, Tree& tree) {
  if (!Consume(path, "/") || !(path.empty() || IsContainedPath(path)) ||
      std::ranges::count(path, '/') > static_cast<ptrdiff_t>(kMaxExportDepth)) {
    return false;
  }
  tree.AddWithParents(path, node);
  return true;
}

// Parses one "key = value" line into `node`. Returns false if the data is not valid base64.
bool ReadFormatterField(std::string_view key, std::string_view value, Znode& node, Tree& tree) {
  if (key == "data") {
    std::optional<std::string> data = DecodeBase64(value);
    if (data) node.data = tree.Keep(std::move(*data));
    return data.has_value();
  }
  const auto number =
      static_cast<int64_t>(Consume(value, "0x") ? ParseInteger<uint64_t>(value, 16).value_or(0)
                                                : ParseInteger<int64_t>(value).value_or(0));
  if (key == "cZxid") node.stat.czxid = number;
  if (key == "mZxid") node.stat.mzxid = number;
  if (key == "pZxid") node.stat.pzxid = number;
  if (key == "cversion") node.stat.cversion = static_cast<int32_t>(number);
  if (key == "dataVersion") node.stat.version = static_cast<int32_t>(number);
  if (key == "aclVersion") node.stat.aversion = static_cast<int32_t>(number);
  if (key == "ephemeralOwner") node.stat.owner = number;
  return true;
}

std::string ParseJsonAcl(const nlohmann::json& acls) {
  std::vector<AclEntry> acl_entries;
  for (const nlohmann::json& acl : acls) {
    // zk-shell nests the scheme and the id, and zoocreeper does not.
    const nlohmann::json& identity = acl.at("id").is_object() ? acl.at("id") : acl;
    acl_entries.push_back({acl.at("perms"), identity.at("scheme"), identity.at("id")});
  }
  return acl_entries.empty() ? "" : EncodeAcl(acl_entries);
}

bool AddJsonNode(const std::string& path, const nlohmann::json& item, Tree& tree) {
  Znode node;
  const nlohmann::json& content = item.at(item.contains("content") ? "content" : "data");
  if (!content.is_null()) {
    std::optional<std::string> data = DecodeBase64(content.get_ref<const std::string&>());
    if (!data) return false;
    node.data = tree.Keep(std::move(*data));
  }
  if (item.contains("acls")) node.acl = tree.Keep(ParseJsonAcl(item.at("acls")));
  const auto number = [&](const char* key) { return item.value(key, int64_t{0}); };
  node.stat = {.czxid = number("czxid"),
               .mzxid = number("mzxid"),
               .ctime = number("ctime"),
               .mtime = number("mtime"),
               .version = item.value("version", 0),
               .cversion = item.value("cversion", 0),
               .aversion = item.value("aversion", 0),
               .owner = number("ephemeralOwner"),
               .pzxid = number("pzxid")};
  return AddExportedZnode(path, node, tree);
}

}  // namespace

bool HasExportHeader(std::string_view bytes) {
  // The prefix may end inside a UTF-16 surrogate pair.
  auto decoded = DecodeText(bytes.substr(0, 8192));
  if (!decoded) decoded = DecodeText(bytes.substr(0, decoded.error()));
  const std::string head = decoded.value_or("");
  return StartsWithPath(TrimWhitespace(head)) || head.find(kHeading) != std::string::npos;
}

ExportParseStatus ParseFormatterText(std::string_view text, Tree& tree) {
  const size_t heading = text.find(kHeading);
  if (heading == std::string_view::npos) return ExportParseStatus::kUnrecognizedFormat;
  text.remove_prefix(heading + kHeading.size());
  // The count includes the root twice.
  const size_t expected_count = ParseInteger<size_t>(ConsumeUntil(text, ')')).value_or(0) - 1;
  std::string_view path;
  Znode node;
  size_t parsed_count = 0;
  while (!text.empty()) {
    std::string_view line = TrimWhitespace(ConsumeUntil(text, '\n'));
    if (line.starts_with("Session Details")) {
      return parsed_count == expected_count ? ExportParseStatus::kRead
                                            : ExportParseStatus::kDamaged;
    }
    if (line.starts_with("dataLength") || line == "no data") return ExportParseStatus::kWithoutData;
    if (line.starts_with('/')) {
      path = line;
      node = {};
      continue;
    }
    const std::string_view key = TrimWhitespace(ConsumeUntil(line, '='));
    if (!ReadFormatterField(key, TrimWhitespace(line), node, tree))
      return ExportParseStatus::kDamaged;
    if (key != "data") continue;
    if (!AddExportedZnode(path, node, tree)) return ExportParseStatus::kDamaged;
    ++parsed_count;
  }
  return ExportParseStatus::kDamaged;
}

ExportParseStatus ParseJsonExport(std::string_view text, Tree& tree) {
  text = TrimWhitespace(text);
  if (text.substr(0, 4096).find("SnapshotFormatter") != std::string_view::npos &&
      text.find("\"asize\"") != std::string_view::npos) {
    return ExportParseStatus::kWithoutData;
  }
  if (!StartsWithPath(text)) return ExportParseStatus::kUnrecognizedFormat;
  try {
    const auto document = nlohmann::json::parse(text);
    for (const auto& [path, item] : document.items()) {
      if (!AddJsonNode(path, item, tree)) return ExportParseStatus::kDamaged;
    }
    return ExportParseStatus::kRead;
  } catch (const nlohmann::json::exception&) {
    return ExportParseStatus::kDamaged;
  }
}

}  // namespace statefsck::zookeeper
