#include "scanners/yarn/queue_files.h"

#include <pugixml.hpp>

#include "formats/path.h"
#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/io/file.h"

namespace statefsck {
namespace {

constexpr std::string_view kCapacity = "yarn.scheduler.capacity.";

void AddCapacityQueue(const Properties& settings, const std::string& path, yarn::Queues& queues) {
  const auto key = [&](std::string_view suffix) {
    return fmt::format("{}{}.{}", kCapacity, path, suffix);
  };
  const std::vector<std::string> children = settings.GetList(key("queues"));
  const bool creates = settings.GetBool(key("auto-create-child-queue.enabled"), false) ||
                       settings.GetBool(key("auto-queue-creation-v2.enabled"), false);
  queues.by_path[path] = {.parent = creates || !children.empty(), .creates_children = creates};
  for (const std::string& child : children)
    AddCapacityQueue(settings, fmt::format("{}.{}", path, child), queues);
}

void AddFairQueues(pugi::xml_node parent, const std::string& path, int depth,
                   yarn::Queues& queues) {
  if (depth > kMaxPathDepth) throw Error("the Fair Scheduler's queues are nested too deeply");
  for (const pugi::xml_node child : parent.children()) {
    if (child.name() != std::string_view("queue") && child.name() != std::string_view("pool"))
      continue;
    const std::string name(TrimWhitespace(child.attribute("name").value()));
    const std::string child_path =
        depth == 0 && name == "root" ? name : fmt::format("{}.{}", path, name);
    queues.by_path[path].parent = true;
    queues.by_path[child_path].parent |=
        child.attribute("type").value() == std::string_view("parent");
    AddFairQueues(child, child_path, depth + 1, queues);
  }
}

bool ReadFairQueues(const std::string& directory, const Properties& site, yarn::Queues& queues) {
  const std::string name =
      site.Get("yarn.scheduler.fair.allocation.file").value_or("fair-scheduler.xml");
  // The setting may be an absolute path on the cluster, so try its base name in `directory` first.
  std::string path = JoinPath(directory, name.starts_with('/') ? GetBaseName(name) : name);
  if (!PathExists(path) && name.starts_with('/')) path = name;
  if (!PathExists(path)) return false;
  pugi::xml_document document;
  LoadXml(path, document);
  queues.fair = true;
  queues.by_path = {{"root", {.parent = true}}, {"root.default", {}}};
  AddFairQueues(document.document_element(), "root", 0, queues);
  for (const pugi::xml_node rule :
       document.document_element().child("queuePlacementPolicy").children("rule")) {
    queues.rejects_unknown = rule.attribute("name").value() == std::string_view("reject");
    if (queues.rejects_unknown || rule.attribute("create").as_bool(true)) break;
  }
  return true;
}

}  // namespace

std::optional<yarn::Queues> ReadQueues(const std::string& directory, Properties site) {
  yarn::Queues queues;
  queues.fail_fast =
      site.GetBool("yarn.resourcemanager.fail-fast", site.GetBool("yarn.fail-fast", false));
  const std::string scheduler =
      site.Get("yarn.resourcemanager.scheduler.class").value_or("CapacityScheduler");
  if (scheduler.ends_with("FairScheduler")) {
    return ReadFairQueues(directory, site, queues) ? std::optional(queues) : std::nullopt;
  }
  if (!scheduler.ends_with("CapacityScheduler") ||
      site.Get("yarn.scheduler.configuration.store.class").value_or("file") != "file") {
    return std::nullopt;
  }
  site.Load(JoinPath(directory, "capacity-scheduler.xml"));
  AddCapacityQueue(site, "root", queues);
  if (!queues.by_path["root"].parent) return std::nullopt;
  const auto key = [](std::string_view suffix) { return fmt::format("{}{}", kCapacity, suffix); };
  queues.capacity_fail_fast = site.GetBool(key("application.fail-fast"), false);
  queues.has_mappings =
      site.Get({key("queue-mappings"), key("mapping-rule-json"), key("mapping-rule-json-file")})
          .has_value();
  return queues;
}

}  // namespace statefsck
