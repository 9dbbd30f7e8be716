#include "formats/java/scala.h"

#include <fmt/format.h>

#include "formats/text.h"

namespace statefsck::java {
namespace {

// The Scala compiler may prefix a field name with the name of its class and "$$".
const Value* FindField(const Value* object, std::string_view expected) {
  if (object == nullptr) return nullptr;
  for (auto [name, value] : object->fields) {
    if (ConsumeSuffix(name, expected) && (name.empty() || name.ends_with("$$"))) return value;
  }
  return nullptr;
}

// Since Scala 2.13, a singleton is serialized as a proxy that references its class.
std::string_view GetClassName(const Value* value) {
  if (const Value* module = FindField(value, "moduleClass")) value = module;
  return value != nullptr && value->type != nullptr ? value->type->name : std::string_view();
}

}  // namespace

const Value* FindByPath(const Value* object, std::string_view path) {
  while (!path.empty()) {
    object = FindField(object, ConsumeUntil(path, '.'));
    if (GetClassName(object) == "scala.None$") return nullptr;
    if (GetClassName(object) == "scala.Some") {
      object = object->fields.empty() ? nullptr : object->fields.front().second;
    }
  }
  return object;
}

std::optional<int64_t> GetNumber(const Value* value) {
  if (const Value* boxed = FindField(value, "value")) value = boxed;
  if (value == nullptr || value->kind != Value::Kind::kPrimitive) return std::nullopt;
  return value->number;
}

std::vector<const Value*> GetElements(const Value* sequence) {
  for (const char* name : {"array", "unsafeArray"}) {
    if (const Value* array = FindField(sequence, name)) sequence = array;
  }
  std::vector<const Value*> elements;
  if (sequence == nullptr) return elements;
  // A buffer is padded with nulls, and a proxy writes a count or an end marker.
  for (const Value* item : sequence->items) {
    if (item != nullptr && item->kind != Value::Kind::kBlock &&
        !GetClassName(item).ends_with("SerializeEnd$")) {
      elements.push_back(item);
    }
  }
  return elements;
}

std::vector<std::pair<const Value*, const Value*>> GetMapEntries(const Value* map) {
  if (const Value* underlying = FindField(map, "underlying")) map = underlying;
  std::vector<std::pair<const Value*, const Value*>> entries;
  for (int i = 1; const Value* key = FindField(map, fmt::format("key{}", i)); ++i) {
    entries.emplace_back(key, FindField(map, fmt::format("value{}", i)));
    if (i == 4) break;
  }
  if (map == nullptr) return entries;
  const std::vector<const Value*> items = GetElements(map);
  for (const Value* item : items) {
    if (GetClassName(item) == "scala.Tuple2")
      entries.emplace_back(FindField(item, "_1"), FindField(item, "_2"));
  }
  // Before 2.13, keys and values alternate. An odd count means that one is missing, so values could
  // be misread as keys.
  if (!entries.empty() || items.size() % 2 != 0) return entries;
  for (size_t i = 0; i < items.size(); i += 2) entries.emplace_back(items[i], items[i + 1]);
  return entries;
}

}  // namespace statefsck::java
