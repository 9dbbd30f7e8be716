// The C++ parser is stricter than Java's, which allows padded tags and lengths. So a rejected
// record is copied field by field into canonical form and parsed again. If that lenient copy has a
// parse error, the result comes from a strict copy, which retains only fields encoded as the
// ResourceManager writes them. The two copies rarely differ, so the strict one is made first.
#include "formats/yarn/protobuf_salvage.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format.h>

#include <algorithm>
#include <string>
#include <vector>

#include "formats/yarn/options.pb.h"

namespace statefsck::yarn {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::internal::WireFormat;
using google::protobuf::io::CodedInputStream;
using google::protobuf::io::CodedOutputStream;
using Wire = google::protobuf::internal::WireFormatLite;

constexpr int kMaxNestingDepth = 100;
constexpr size_t kMaxVarintSize = 10;

void AppendVarint(std::string& out, uint64_t value) {
  uint8_t buffer[kMaxVarintSize];
  const uint8_t* end = CodedOutputStream::WriteVarint64ToArray(value, buffer);
  for (const uint8_t* byte = buffer; byte != end; ++byte) out += static_cast<char>(*byte);
}

void AppendDelimited(std::string& out, uint32_t tag, std::string_view payload) {
  AppendVarint(out, tag);
  AppendVarint(out, payload.size());
  out += payload;
}

bool ConsumeVarint(std::string_view& bytes, uint64_t& value) {
  CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                      static_cast<int>(std::min(bytes.size(), kMaxVarintSize)));
  if (!in.ReadVarint64(&value)) return false;
  bytes.remove_prefix(in.CurrentPosition());
  return true;
}

bool IsPackedVarints(std::string_view bytes) {
  uint64_t value = 0;
  while (!bytes.empty()) {
    if (!ConsumeVarint(bytes, value)) return false;
  }
  return true;
}

class FieldCopier {
 public:
  FieldCopier(std::string_view record, Release release, bool strict)
      : record_(record), release_(release), strict_(strict) {}

  // Copies fields to `out`. Returns true at the end of `bytes` or at `end_tag`, and false on a
  // parse error. `type` is null inside an unknown group.
  bool CopyFields(std::string_view& bytes, const Descriptor* type, int depth, std::string& out,
                  uint32_t end_tag = 0) {
    int last_number = 0;
    while (!bytes.empty()) {
      const char* start = bytes.data();
      uint64_t long_tag = 0;
      if (!ConsumeVarint(bytes, long_tag)) return Fail(start, bytes.size() < kMaxVarintSize);
      const auto tag = static_cast<uint32_t>(long_tag);
      const int number = Wire::GetTagFieldNumber(tag);
      if (number == 0 || IsSuspectField(tag != end_tag && number < last_number)) {
        return Fail(start, false);
      }
      if (tag == end_tag) return true;
      last_number = number;
      if (depth == 0 && !first_error_) top_field_ = number;
      if (!CopyValue(bytes, tag, type ? type->FindFieldByNumber(number) : nullptr, depth, out)) {
        return Fail(start, is_truncated_);
      }
    }
    is_truncated_ = end_tag != 0;
    return end_tag == 0;
  }

  const std::optional<ParseError>& GetFirstError() const { return first_error_; }

  // Returns whether strict mode rejected a field that lenient mode would accept.
  bool HasSuspectField() const { return has_suspect_field_; }

 private:
  bool IsSuspectField(bool is_noncanonical) {
    has_suspect_field_ = has_suspect_field_ || (strict_ && is_noncanonical);
    return strict_ && is_noncanonical;
  }

  bool Fail(const char* position, bool cut) {
    if (!first_error_) {
      first_error_ = ParseError{static_cast<uint32_t>(position - record_.data()),
                                static_cast<uint16_t>(std::min(top_field_, 0xffff)), cut};
    }
    return false;
  }

  bool CopyValue(std::string_view& bytes, uint32_t tag, const FieldDescriptor* field, int depth,
                 std::string& out) {
    const Wire::WireType wire = Wire::GetTagWireType(tag);
    const bool is_known_field = field != nullptr && (wire == WireFormat::WireTypeForField(field) ||
                                                     (field->is_packable() && IsDelimited(wire)));
    is_truncated_ = false;
    if (IsSuspectField(field != nullptr && !is_known_field)) return false;
    if (IsDelimited(wire))
      return CopyDelimited(bytes, tag, is_known_field ? field : nullptr, depth, out);
    std::string value;
    if (wire == Wire::WIRETYPE_VARINT) {
      uint64_t number = 0;
      is_truncated_ = bytes.size() < kMaxVarintSize;
      if (!ConsumeVarint(bytes, number)) return false;
      AppendVarint(value, number);
    } else if (wire == Wire::WIRETYPE_FIXED32 || wire == Wire::WIRETYPE_FIXED64) {
      const size_t size = wire == Wire::WIRETYPE_FIXED32 ? 4 : 8;
      is_truncated_ = bytes.size() < size;
      if (is_truncated_) return false;
      value = bytes.substr(0, size);
      bytes.remove_prefix(size);
    } else if (wire == Wire::WIRETYPE_START_GROUP && depth < kMaxNestingDepth) {
      const uint32_t end_tag =
          Wire::MakeTag(Wire::GetTagFieldNumber(tag), Wire::WIRETYPE_END_GROUP);
      if (!CopyFields(bytes, nullptr, depth + 1, value, end_tag)) return false;
      AppendVarint(value, end_tag);
    } else {
      return false;
    }
    AppendVarint(out, tag);
    out += value;
    return true;
  }

  bool CopyDelimited(std::string_view& bytes, uint32_t tag, const FieldDescriptor* field, int depth,
                     std::string& out) {
    uint64_t long_size = 0;
    is_truncated_ = bytes.size() < kMaxVarintSize;
    if (!ConsumeVarint(bytes, long_size)) return false;
    const auto size = static_cast<uint32_t>(long_size);
    const bool is_complete = size <= bytes.size();
    std::string_view payload = bytes.substr(0, size);
    bytes.remove_prefix(payload.size());
    if (field != nullptr && release_ == Release::k2_7 && field->options().GetExtension(pb::newer)) {
      is_truncated_ = !is_complete;
      return is_complete;
    }
    if (field != nullptr && field->message_type() != nullptr) {
      AppendVarint(out, tag);
      const size_t start = out.size();
      const bool readable = CopyFields(payload, field->message_type(), depth + 1, out);
      std::string length;
      AppendVarint(length, out.size() - start);
      out.insert(start, length);
      // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): a pointer, not a C string.
      if (!is_complete) return Fail(bytes.data(), true);
      // The enclosing length is valid, so the bytes are malformed rather than truncated.
      if (!readable && first_error_) first_error_->cut = false;
      return true;
    }
    is_truncated_ = !is_complete;
    if (!is_complete || (field != nullptr && !IsValidPayload(*field, payload))) return false;
    AppendDelimited(out, tag, payload);
    return true;
  }

  bool IsValidPayload(const FieldDescriptor& field, std::string_view payload) {
    if (field.is_packable()) return IsPackedVarints(payload);
    return !IsSuspectField(field.type() == FieldDescriptor::TYPE_STRING &&
                           ContainsProtobufFraming(payload));
  }

  static bool IsDelimited(Wire::WireType wire) { return wire == Wire::WIRETYPE_LENGTH_DELIMITED; }

  std::string_view record_;
  Release release_;
  bool strict_;
  bool has_suspect_field_ = false;
  int top_field_ = 0;
  bool is_truncated_ = false;  // Whether the last value failed because the input ended.
  std::optional<ParseError> first_error_;
};

// Drops the nested messages that lack a required field. Returns the number of the first field
// under which it dropped one, or 0.
int DropIncomplete(Message& message) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  int first = 0;
  for (const FieldDescriptor* field : fields) {
    if (field->message_type() == nullptr) continue;
    const int count = field->is_repeated() ? reflection.FieldSize(message, field) : 1;
    for (int i = 0; i < count; ++i) {
      Message& nested = field->is_repeated()
                            ? *reflection.MutableRepeatedMessage(&message, field, i)
                            : *reflection.MutableMessage(&message, field);
      if (nested.IsInitialized()) continue;
      if (first == 0) first = field->number();
      DropIncomplete(nested);
      if (nested.IsInitialized()) continue;
      reflection.ClearField(&message, field);
      break;
    }
  }
  return first;
}

// Parses the fields that `copier` retains into `message`.
std::optional<ParseError> CopyAndParse(std::string_view bytes, FieldCopier& copier,
                                       Message& message) {
  std::string canonical;
  canonical.reserve(bytes.size());
  const auto size = static_cast<uint32_t>(bytes.size());
  copier.CopyFields(bytes, message.GetDescriptor(), 0, canonical);
  const bool parsed = message.ParsePartialFromString(canonical);
  const int incomplete_field = message.IsInitialized() ? 0 : DropIncomplete(message);
  if (copier.GetFirstError() || (parsed && incomplete_field == 0)) return copier.GetFirstError();
  return ParseError{.offset = size, .field = static_cast<uint16_t>(incomplete_field)};
}

}  // namespace

std::string_view FindLengthDelimitedField(std::string_view message, int number) {
  CodedInputStream in(reinterpret_cast<const uint8_t*>(message.data()),
                      static_cast<int>(message.size()));
  for (uint32_t tag = in.ReadTag(); tag != Wire::MakeTag(number, Wire::WIRETYPE_LENGTH_DELIMITED);
       tag = in.ReadTag()) {
    if (!Wire::SkipField(&in, tag)) return {};
  }
  uint32_t size = 0;
  if (!in.ReadVarint32(&size) || size > message.size() - in.CurrentPosition()) return {};
  return message.substr(in.CurrentPosition(), size);
}

bool ContainsProtobufFraming(std::string_view text) {
  return std::ranges::any_of(
      text, [](uint8_t c) { return c < ' ' && (c < '\a' || c > '\r') && c != '\x1b'; });
}

std::optional<ParseError> ParseRecord(std::string_view bytes, Message& message, Release release) {
  if (message.ParsePartialFromArray(bytes.data(), static_cast<int>(bytes.size())) &&
      message.IsInitialized()) {
    return std::nullopt;
  }
  FieldCopier strict_copier(bytes, release, true);
  const std::optional<ParseError> strict_error = CopyAndParse(bytes, strict_copier, message);
  if (!strict_copier.HasSuspectField()) return strict_error;
  FieldCopier lenient_copier(bytes, release, false);
  const std::unique_ptr<Message> lenient_message(message.New());
  std::optional<ParseError> parse_error = CopyAndParse(bytes, lenient_copier, *lenient_message);
  if (!parse_error) message.CopyFrom(*lenient_message);
  if (parse_error && strict_error)
    parse_error->field = std::min(parse_error->field, strict_error->field);
  return parse_error;
}

}  // namespace statefsck::yarn
