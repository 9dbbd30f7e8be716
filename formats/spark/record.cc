// A record is one Java serialization stream that contains an ApplicationInfo, a DriverInfo or a
// WorkerInfo. Trailing bytes are ignored.
#include "formats/spark/record.h"

#include <algorithm>
#include <stdexcept>

#include "formats/java/scala.h"
#include "formats/text.h"

namespace statefsck::spark {
namespace {

using java::FindByPath;
using java::GetNumber;
using java::Value;

constexpr std::array<std::string_view, 3> kRootClasses = {
    "org.apache.spark.deploy.master.ApplicationInfo", "org.apache.spark.deploy.master.DriverInfo",
    "org.apache.spark.deploy.master.WorkerInfo"};

// Indexed by Kind. The fields whose absence makes the Master fail are listed first.
const std::array<std::vector<std::string_view>, 3> kRequiredFields = {
    {{"desc", "id", "driver", "driver.endpointAddress", "submitDate", "desc.name", "desc.user",
      "desc.command", "desc.command.mainClass", "desc.command.arguments",
      "desc.command.environment", "desc.command.javaOpts"},
     {"desc", "id", "submitDate", "desc.cores", "desc.mem", "desc.supervise", "desc.jarUrl",
      "desc.command", "desc.command.mainClass", "desc.command.arguments",
      "desc.command.environment", "desc.command.javaOpts"},
     {"id", "endpoint", "endpoint.endpointAddress", "host", "port", "cores", "memory"}}};

// Java resolves two values by name: the TimeUnit enum, and a 4.x driver's environment lambda.
bool HasUnresolvableName(const Value& value) {
  constexpr std::array<std::string_view, 7> kUnits = {
      "NANOSECONDS", "MICROSECONDS", "MILLISECONDS", "SECONDS", "MINUTES", "HOURS", "DAYS"};
  if (value.kind == Value::Kind::kEnum)
    return value.type->name.ends_with(".TimeUnit") && std::ranges::count(kUnits, value.text) == 0;
  if (value.kind != Value::Kind::kObject || value.type->name != "java.lang.invoke.SerializedLambda")
    return false;
  constexpr std::array<std::string_view, 2> kMethod = {"$anonfun$env$1",
                                                       "(Ljava/lang/String;)Ljava/lang/String;"};
  return std::ranges::any_of(value.fields, [&](const auto& field) {
    return field.second != nullptr && field.first.starts_with("implMethod") &&
           std::ranges::any_of(kMethod, [&](std::string_view known) {
             return IsCorruptedName(field.second->text, known);
           });
  });
}

class RecordReader {
 public:
  RecordReader(const Value* top, Record& record) : root_object_(top), record_(record) {}

  void Read(Kind kind) {
    // A corrupt count shifts elements into the next fields, which can put secrets in public ones.
    for (const char* part : {"classPathEntries", "environment", "javaOpts", "libraryPathEntries"}) {
      if (ReadText(std::string("desc.command.") + part).empty()) continue;
      record_.decode_error = DecodeError::kMalformedData;
      return;
    }
    record_.id = ReadText("id");
    record_.started = ReadNumber("startTime");
    ReadCommand(record_.command);
    if (kind == Kind::kApp) ReadApp();
    if (kind == Kind::kDriver) ReadDriver();
    if (kind == Kind::kWorker) ReadWorker();
    for (const std::string_view path : kRequiredFields.at(static_cast<size_t>(kind))) {
      if (record_.missing_field.empty() && FindByPath(root_object_, path) == nullptr)
        record_.missing_field = path;
    }
    if (record_.missing_field.empty()) record_.missing_field = record_.writers.corrupted_field;
  }

 private:
  // A corrupt length makes a string overrun into later fields, which may be secret. So after a
  // decode error, the text is truncated at the first control byte, which indicates a tag or a
  // length.
  std::string GetText(const Value* value) const {
    if (value == nullptr || value->kind != Value::Kind::kString) return "";
    if (record_.decode_error == DecodeError::kNone) return value->text;
    return {value->text.begin(),
            std::ranges::find_if(value->text, [](uint8_t byte) { return byte < ' '; })};
  }

  std::string ReadText(std::string_view path) const {
    return GetText(FindByPath(root_object_, path));
  }
  std::optional<int64_t> ReadNumber(std::string_view path) const {
    return GetNumber(FindByPath(root_object_, path));
  }

  std::vector<std::string> ReadTextList(std::string_view path) const {
    std::vector<std::string> texts;
    for (const Value* element : java::GetElements(FindByPath(root_object_, path)))
      texts.push_back(GetText(element));
    return texts;
  }

  void ReadCommand(Command& command) const {
    command = {ReadText("desc.command.mainClass"), ReadTextList("desc.command.arguments"),
               ReadTextList("desc.command.javaOpts"),
               ReadTextList("desc.command.classPathEntries")};
    for (const auto& [key, value] :
         java::GetMapEntries(FindByPath(root_object_, "desc.command.environment"))) {
      command.environment.emplace_back(GetText(key), GetText(value));
    }
    std::ranges::sort(command.environment);
  }

  void ReadApp() {
    record_.name = ReadText("desc.name");
    record_.user = ReadText("desc.user");
    record_.endpoint = ReadText("driver.endpointAddress.toString");
    record_.web_url = ReadText("desc.appUiUrl");
    record_.event_log_url = ReadText("desc.eventLogDir.string");
    record_.event_log_codec = ReadText("desc.eventLogCodec");
    record_.cores = ReadNumber("desc.maxCores");
    record_.initial_executors = ReadNumber("desc.initialExecutorLimit");
    record_.memory_mb = ReadNumber("desc.memoryPerExecutorMB");
    record_.executor_cores = ReadNumber("desc.coresPerExecutor");
    for (const auto& [key, request] :
         java::GetMapEntries(FindByPath(root_object_, "desc.defaultProfile.executorResources"))) {
      const int64_t amount = GetNumber(FindByPath(request, "amount")).value_or(0);
      record_.resources.emplace_back(GetText(key), amount);
      if (GetText(key) == "memory") record_.memory_mb = amount;
      if (GetText(key) == "cores") record_.executor_cores = amount;
    }
    ReadRequirements("desc.resourceReqsPerExecutor");
  }

  void ReadRequirements(std::string_view path) {
    for (const Value* requirement : java::GetElements(FindByPath(root_object_, path))) {
      record_.resources.emplace_back(GetText(FindByPath(requirement, "resourceName")),
                                     GetNumber(FindByPath(requirement, "amount")).value_or(0));
    }
  }

  // The arguments of Spark's driver wrapper are the worker URL, the jar, and the user's main class.
  void ReadDriver() {
    const Command& command = record_.command;
    const bool uses_wrapper =
        command.arguments.size() > 2 && command.arguments[1] == "{{USER_JAR}}";
    record_.main_class = uses_wrapper ? command.arguments[2] : command.main_class;
    for (std::string_view option : command.java_options) {
      if (Consume(option, "-Dspark.app.name=")) record_.name = option;
    }
    record_.cores = ReadNumber("desc.cores");
    record_.memory_mb = ReadNumber("desc.mem");
    record_.jar_url = ReadText("desc.jarUrl");
    if (const auto supervise = ReadNumber("desc.supervise")) record_.supervised = *supervise != 0;
    ReadRequirements("desc.resourceReqs");
  }

  void ReadWorker() {
    record_.host = ReadText("host");
    record_.port = ReadNumber("port");
    record_.cores = ReadNumber("cores");
    record_.memory_mb = ReadNumber("memory");
    record_.endpoint = ReadText("endpoint.endpointAddress.toString");
    record_.web_url = ReadText("webUiAddress");
    for (const auto& [key, resource] : java::GetMapEntries(FindByPath(root_object_, "resources"))) {
      record_.resources.emplace_back(GetText(key),
                                     java::GetElements(FindByPath(resource, "addresses")).size());
    }
  }

  const Value* root_object_;
  Record& record_;
};

}  // namespace

std::optional<Kind> ParseKindFromName(std::string_view name) {
  const auto* kind = std::ranges::find(kKindNames, name.substr(0, name.find('_')));
  if (kind == kKindNames.end() || name == *kind) return std::nullopt;
  return static_cast<Kind>(kind - kKindNames.begin());
}

Record ParseRecord(std::string_view bytes) {
  // Indexed by StreamStatus.
  constexpr std::array kDecodeErrors = {DecodeError::kNone, DecodeError::kTruncated,
                                        DecodeError::kMalformedData, DecodeError::kOversizedArray,
                                        DecodeError::kLimitExceeded};
  Record record{.codec = DetectCodec(bytes)};
  java::Stream stream;
  try {
    stream = java::ReadStream(DecompressRecord(bytes));
  } catch (const std::length_error&) {
    stream.end = java::Stream::StreamStatus::kLimitExceeded;
  }
  record.decode_error = kDecodeErrors.at(static_cast<size_t>(stream.end));
  if (record.codec == Codec::kNone && !bytes.starts_with(java::kMagic.substr(0, 2)))
    record.decode_error = DecodeError::kNoStream;
  if (record.decode_error == DecodeError::kNone &&
      std::ranges::any_of(stream.values, HasUnresolvableName))
    record.decode_error = DecodeError::kMalformedData;
  record.error_offset = stream.offset;
  record.writers = FindWriterReleases(stream);
  if (!record.writers.damaged.empty()) record.decode_error = DecodeError::kClassDamaged;
  if (stream.root == nullptr || stream.root->kind != Value::Kind::kObject) return record;
  const auto* top = std::ranges::find(kRootClasses, stream.root->type->name);
  if (top == kRootClasses.end()) return record;
  const auto kind = static_cast<Kind>(top - kRootClasses.begin());
  record.kind = kind;
  RecordReader(stream.root, record).Read(kind);
  return record;
}

}  // namespace statefsck::spark
