// After the magic, each element starts with a tag. Strings, classes, objects, arrays and enums get
// the next handle as they appear, and later elements refer back by handle. An object is its class,
// then for each class from the top of its hierarchy the field values and any custom data.
#include "formats/java/stream.h"

#include <utf8proc.h>

#include <algorithm>
#include <array>

#include "formats/byte_reader.h"

namespace statefsck::java {
namespace {

enum Tag : uint8_t {
  kNull = 0x70,
  kReference,
  kClassDescriptor,
  kObject,
  kString,
  kArray,
  kClassObject,
  kShortBlock,
  kEndOfBlock,
  kReset,
  kLongBlock,
  kException,
  kLongString,
  kProxyDescriptor,
  kEnumConstant,
};

enum Flag : uint8_t {
  kWritesData = 1,
  kSerializable = 2,
  kExternal = 4,
  kBlockData = 8,
  kIsEnum = 16
};

constexpr uint32_t kFirstHandle = 0x7e0000;
constexpr int kMaxDepth = 200;
constexpr size_t kMaxElementCount = 1'000'000;
// Java allocates an array before reading it, and this many references exhaust a default heap.
constexpr int32_t kOversizedArray = 1 << 28;

using StreamStatus = Stream::StreamStatus;

void Require(bool condition, StreamStatus failure_status = StreamStatus::kMalformedData) {
  if (!condition) throw failure_status;
}

size_t GetPrimitiveSize(char type) {
  constexpr std::string_view kTypes = "BZCSIFJD";
  const size_t index = kTypes.find(type);
  return index == std::string_view::npos ? 0 : size_t{1} << (index / 2);
}

// Modified UTF-8 encodes each half of a surrogate pair separately, and NUL as two bytes.
std::string DecodeModifiedUtf8(std::string_view bytes) {
  if (std::ranges::all_of(bytes, [](uint8_t byte) { return byte < 0x80; }))
    return std::string(bytes);
  std::vector<int32_t> code_points;
  for (ByteReader in(bytes); in.GetRemaining() > 0;) {
    int32_t code_point = in.Read<uint8_t>();
    if (code_point >= 0x80) {
      Require(code_point >= 0xc0 && code_point < 0xf0);
      const int continuation_count = code_point < 0xe0 ? 1 : 2;
      code_point &= 0x3f >> continuation_count;
      for (int i = 0; i < continuation_count; ++i) {
        const auto next = in.Read<uint8_t>();
        Require((next & 0xc0) == 0x80);
        code_point = code_point << 6 | (next & 0x3f);
      }
    }
    if (code_point >> 10 == 0x37 && !code_points.empty() && code_points.back() >> 10 == 0x36) {
      code_points.back() = 0x10000 + ((code_points.back() & 0x3ff) << 10 | (code_point & 0x3ff));
    } else {
      code_points.push_back(code_point);
    }
  }
  std::string text;
  for (const int32_t code_point : code_points) {
    std::array<uint8_t, 4> encoded{};
    text.append(encoded.begin(),
                encoded.begin() + utf8proc_encode_char(code_point, encoded.data()));
  }
  return text;
}

// Each value is linked into its parent before its members are read, so a parse error loses only the
// data after it.
class StreamReader {
 public:
  StreamReader(std::string_view bytes, Stream& stream) : in_(bytes), stream_(stream) {}

  void Run() {
    try {
      Require(Take(kMagic.size()) == kMagic);
      auto tag = Read<uint8_t>();
      while (tag == kReset) tag = Read<uint8_t>();
      ReadValue(tag, stream_.root, 0);
    } catch (const StreamStatus& end) {
      stream_.end = end;
    }
    stream_.offset = in_.GetOffset();
  }

 private:
  std::string_view Take(size_t count) {
    Require(count <= in_.GetRemaining(), StreamStatus::kTruncated);
    return in_.Take(count);
  }

  template <typename Integer>
  Integer Read() {
    return ByteReader(Take(sizeof(Integer))).Read<Integer>();
  }

  std::string ReadText() { return DecodeModifiedUtf8(Take(Read<uint16_t>())); }

  Value& CreateValue(Value::Kind kind, const Class* type = nullptr) {
    Require(++element_count_ <= kMaxElementCount, StreamStatus::kLimitExceeded);
    return stream_.values.emplace_back(Value{kind, type});
  }

  Value& CreateValueWithHandle(Value::Kind kind, const Class* type, const Value*& slot) {
    Value& value = CreateValue(kind, type);
    handles_.push_back(slot = &value);
    return value;
  }

  const Value* ReadReference() {
    const uint32_t index = Read<uint32_t>() - kFirstHandle;
    Require(index < handles_.size());
    return handles_[index];
  }

  const std::string& ReadString(int depth) {
    const Value* value = nullptr;
    ReadValue(Read<uint8_t>(), value, depth);
    Require(value != nullptr && value->kind == Value::Kind::kString);
    return value->text;
  }

  void ReadCustomData(std::vector<const Value*>& items, int depth) {
    for (auto tag = Read<uint8_t>(); tag != kEndOfBlock; tag = Read<uint8_t>()) {
      if (tag == kShortBlock || tag == kLongBlock) {
        Value& block = CreateValue(Value::Kind::kBlock);
        block.text = Take(tag == kShortBlock ? Read<uint8_t>() : Read<uint32_t>());
        items.push_back(&block);
      } else {
        ReadValue(tag, items.emplace_back(), depth);
      }
    }
  }

  void ReadMembers(Class& type, int depth) {
    for (auto count = Read<int16_t>(); count > 0; --count) {
      Class::Member member{Read<char>(), ReadText()};
      Require(++element_count_ <= kMaxElementCount, StreamStatus::kLimitExceeded);
      if (member.type == 'L' || member.type == '[') {
        member.signature = ReadString(depth);
        Require(member.signature.starts_with('L') || member.signature.starts_with('['));
      } else {
        Require(GetPrimitiveSize(member.type) > 0 &&
                (type.members.empty() || type.members.back().signature.empty()));
      }
      type.members.push_back(std::move(member));
    }
  }

  const Class* ReadClass(uint8_t tag, int depth) {
    Require(depth <= kMaxDepth, StreamStatus::kLimitExceeded);
    if (tag == kNull) return nullptr;
    if (tag == kReference) {
      const Value* value = ReadReference();
      Require(value->kind == Value::Kind::kClass && value->type->complete);
      return value->type;
    }
    Require(tag == kClassDescriptor || tag == kProxyDescriptor);
    Class descriptor{.flags = kSerializable};
    if (tag == kClassDescriptor) {
      descriptor = {ReadText(), Read<uint64_t>(), Read<uint8_t>()};
      Require((descriptor.flags & (kSerializable | kExternal)) != (kSerializable | kExternal));
      Require((descriptor.flags & kIsEnum) == 0 || descriptor.version == 0);
    }
    Class& type = stream_.classes.emplace_back(std::move(descriptor));
    const Value* handle = nullptr;
    CreateValueWithHandle(Value::Kind::kClass, &type, handle);
    if (tag == kClassDescriptor) {
      ReadMembers(type, depth + 1);
    } else {
      for (auto interfaces = Read<uint32_t>(); interfaces > 0; --interfaces) ReadText();
    }
    std::vector<const Value*> annotation;
    ReadCustomData(annotation, depth + 1);
    type.super = ReadClass(Read<uint8_t>(), depth + 1);
    type.complete = true;
    return &type;
  }

  void ReadField(const Class::Member& member, Value& object, int depth) {
    const Value*& slot = object.fields.emplace_back(member.name, nullptr).second;
    if (!member.signature.empty()) {
      ReadValue(Read<uint8_t>(), slot, depth);
      const bool is_string_field = member.signature == "Ljava/lang/String;";
      Require(slot == nullptr || !is_string_field || slot->kind == Value::Kind::kString);
      return;
    }
    const std::string_view bytes = Take(GetPrimitiveSize(member.type));
    Value& value = CreateValue(Value::Kind::kPrimitive);
    auto bits = static_cast<uint64_t>(member.type != 'C' && (bytes[0] & 0x80) != 0 ? -1 : 0);
    for (const uint8_t byte : bytes) bits = bits << 8 | byte;
    value.number = static_cast<int64_t>(bits);
    slot = &value;
  }

  void ReadClassData(const Class& type, Value& object, int depth) {
    Require(depth <= kMaxDepth && ++element_count_ <= kMaxElementCount,
            StreamStatus::kLimitExceeded);
    if ((type.flags & kExternal) != 0) {
      // Without block data mode, the length of external data is known only to the class.
      Require((type.flags & kBlockData) != 0);
      return ReadCustomData(object.items, depth);
    }
    Require((type.flags & (kSerializable | kIsEnum)) == kSerializable);
    if (type.super != nullptr) ReadClassData(*type.super, object, depth + 1);
    for (const Class::Member& member : type.members) ReadField(member, object, depth);
    if ((type.flags & kWritesData) != 0) ReadCustomData(object.items, depth);
  }

  void ReadElements(Value& array, int depth) {
    const std::string& name = array.type->name;
    const auto count = Read<int32_t>();
    Require(name.size() > 1 && name[0] == '[' && count >= 0);
    Require(count < kOversizedArray, StreamStatus::kOversizedArray);
    if (const size_t width = GetPrimitiveSize(name[1]); width > 0) {
      array.text = Take(width * count);
      return;
    }
    for (int32_t i = 0; i < count; ++i)
      ReadValue(Read<uint8_t>(), array.items.emplace_back(), depth);
  }

  void ReadValue(uint8_t tag, const Value*& slot, int depth) {
    Require(depth <= kMaxDepth && ++element_count_ <= kMaxElementCount,
            StreamStatus::kLimitExceeded);
    if (tag == kNull) return;
    if (tag == kReference) {
      slot = ReadReference();
    } else if (tag == kString || tag == kLongString) {
      std::string text = tag == kString ? ReadText() : DecodeModifiedUtf8(Take(Read<uint64_t>()));
      CreateValueWithHandle(Value::Kind::kString, nullptr, slot).text = std::move(text);
    } else if (tag == kClassDescriptor || tag == kProxyDescriptor) {
      const Class* type = ReadClass(tag, depth);
      slot = &CreateValue(Value::Kind::kClass, type);
    } else {
      // A writer that failed leaves kException, and Java rejects kReset inside an object.
      Require(tag == kObject || tag == kArray || tag == kEnumConstant || tag == kClassObject);
      const Class* type = ReadClass(Read<uint8_t>(), depth + 1);
      Require(type != nullptr);
      if (tag == kObject) {
        ReadClassData(*type, CreateValueWithHandle(Value::Kind::kObject, type, slot), depth + 1);
      } else if (tag == kArray) {
        ReadElements(CreateValueWithHandle(Value::Kind::kArray, type, slot), depth + 1);
      } else if (tag == kEnumConstant) {
        Require((type->flags & kIsEnum) != 0);
        Value& constant = CreateValueWithHandle(Value::Kind::kEnum, type, slot);
        constant.text = ReadString(depth + 1);
      } else {
        CreateValueWithHandle(Value::Kind::kClass, type, slot);
      }
    }
  }

  ByteReader in_;
  Stream& stream_;
  std::vector<const Value*> handles_;
  size_t element_count_ = 0;
};

}  // namespace

Stream ReadStream(std::string_view bytes) {
  Stream stream;
  StreamReader(bytes, stream).Run();
  return stream;
}

}  // namespace statefsck::java
