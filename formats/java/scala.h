#pragma once

#include <optional>

#include "formats/java/stream.h"

// Accessors for fields, options and collections serialized by Scala 2.11 to 2.13. All accept null.
namespace statefsck::java {

// Returns the value at `path`, a list of field names such as "desc.command", unwrapping each Some.
// Returns null for None or a missing field.
const Value* FindByPath(const Value* object, std::string_view path);

// Returns the value of a primitive or boxed primitive.
std::optional<int64_t> GetNumber(const Value* value);

std::vector<const Value*> GetElements(const Value* sequence);
std::vector<std::pair<const Value*, const Value*>> GetMapEntries(const Value* map);

}  // namespace statefsck::java
