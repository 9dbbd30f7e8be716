#include "scanners/yarn/fields.h"

#include <fmt/format.h>

#include "formats/byte_reader.h"
#include "formats/digest.h"
#include "formats/redaction.h"
#include "formats/text.h"
#include "formats/time.h"
#include "formats/yarn/options.pb.h"
#include "formats/yarn/protobuf_salvage.h"

namespace statefsck::yarn {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Value = decltype(Field::value);

Value FormatTextField(const FieldDescriptor& field, const std::string& text, bool with_secrets,
                      std::optional<std::string>& stored) {
  const bool secret = field.options().GetExtension(pb::secret) ||
                      (field.type() == FieldDescriptor::TYPE_STRING &&
                       ContainsProtobufFraming(text) && field.name() != "diagnostics");
  stored = text;
  if (secret && !with_secrets) return FormatRedactedSecret(text.size());
  if (field.type() == FieldDescriptor::TYPE_BYTES) return EncodeBase64(text);
  return with_secrets ? text : RedactCredentials(text);
}

// `index` is -1 for a field that is not repeated.
Value GetFieldValue(const Message& message, const FieldDescriptor* field, int index,
                    bool with_secrets, std::optional<std::string>& stored) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  const bool is_singular = index < 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return BuildFields(is_singular ? reflection.GetMessage(message, field)
                                     : reflection.GetRepeatedMessage(message, field, index),
                         with_secrets);
    case FieldDescriptor::CPPTYPE_STRING:
      return FormatTextField(*field,
                             is_singular ? reflection.GetString(message, field)
                                         : reflection.GetRepeatedString(message, field, index),
                             with_secrets, stored);
    case FieldDescriptor::CPPTYPE_INT32:
      return int64_t{is_singular ? reflection.GetInt32(message, field)
                                 : reflection.GetRepeatedInt32(message, field, index)};
    case FieldDescriptor::CPPTYPE_ENUM:
      return reflection.GetEnum(message, field)->name();
    case FieldDescriptor::CPPTYPE_BOOL:
      return reflection.GetBool(message, field);
    default:
      const int64_t number = reflection.GetInt64(message, field);
      if (number <= 0 || !field->options().GetExtension(pb::time)) return number;
      AppendBigEndian(stored.emplace(), number);
      return FormatTime(number);
  }
}

}  // namespace

std::string FormatRedactedSecret(size_t size) {
  return fmt::format("(secret, {})", FormatCount(size, "byte"));
}

Field::Group BuildFields(const Message& message, bool with_secrets) {
  const google::protobuf::Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> present;
  reflection.ListFields(message, &present);
  Field::Group fields;
  for (const FieldDescriptor* field : present) {
    const int count = field->is_repeated() ? reflection.FieldSize(message, field) : 0;
    for (int index = field->is_repeated() ? 0 : -1; index < count; ++index) {
      Field& added =
          fields.emplace_back(Field{.name = field->name(), .repeated = field->is_repeated()});
      added.value = GetFieldValue(message, field, index, with_secrets, added.stored);
    }
  }
  std::string unknown;
  reflection.GetUnknownFields(message).SerializeToString(&unknown);
  if (!unknown.empty()) {
    fields.push_back({"unknown_fields",
                      with_secrets ? EncodeBase64(unknown) : FormatRedactedSecret(unknown.size()),
                      false, unknown});
  }
  return fields;
}

}  // namespace statefsck::yarn
