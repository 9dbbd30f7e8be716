#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

// Parses Java object serialization into plain values. No class is loaded and no code is executed.
namespace statefsck::java {

inline constexpr std::string_view kMagic("\xac\xed\x00\x05", 4);

struct Class {
  struct Member {
    char type;  // As in a JVM signature: 'I', 'J', 'L', '[' and so on.
    std::string name;
    std::string_view signature;  // Empty for a primitive member.
  };

  std::string name;  // Empty for a dynamic proxy.
  uint64_t version = 0;
  uint8_t flags = 0;
  std::vector<Member> members;
  const Class* super = nullptr;
  bool complete = false;
};

// Java's null is a null pointer. References can form cycles, so never recurse without a bound.
struct Value {
  enum class Kind : uint8_t { kPrimitive, kString, kObject, kArray, kEnum, kClass, kBlock };

  Kind kind = Kind::kObject;
  const Class* type = nullptr;  // For kClass, the class itself.
  int64_t number = 0;           // For a float or double, its bit pattern.
  std::string text;             // UTF-8, or the bytes of a block or of an array of primitives.
  std::vector<std::pair<std::string_view, const Value*>> fields;
  std::vector<const Value*> items;  // An array's elements, or what writeObject added.
};

// The first object of a stream. After a parse error, contains the values read before the error.
struct Stream {
  enum class StreamStatus : uint8_t {
    kComplete,
    kTruncated,
    kMalformedData,
    kOversizedArray,
    kLimitExceeded
  };

  Stream() = default;
  Stream(Stream&&) noexcept = default;
  Stream& operator=(Stream&&) = default;

  StreamStatus end = StreamStatus::kComplete;
  size_t offset = 0;  // The offset at which parsing stopped.
  const Value* root = nullptr;
  std::deque<Class> classes;
  std::deque<Value> values;
};

// Reads at most 200 levels and 1,000,000 values and references.
Stream ReadStream(std::string_view bytes);

}  // namespace statefsck::java
