#include "repair/journal/plan_file.h"

#include <filesystem>
#include <nlohmann/json.hpp>

#include "formats/digest.h"
#include "formats/path.h"
#include "repair/core/plan.h"
#include "repair/io/file_writer.h"
#include "scanners/core/error.h"

namespace statefsck {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kPlanKind = "plan";

std::string FormatPlanDocument(const Plan& plan, const std::string& envelope) {
  const Json document = {{"store", JoinPath(plan.store().location(), plan.store().root())},
                         {"verdict_after", plan.verdict_after()},
                         {"steps", ConvertStepsToJson(plan)},
                         {"sealed", envelope}};
  return document.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace

Json ConvertStepsToJson(const Plan& plan) {
  Json steps = Json::array();
  for (const Step& step : plan.steps()) {
    steps.push_back({{"action", ToString(step.action())},
                     {"path", step.path()},
                     {"loss", ToString(step.loss())},
                     {"reason", step.reason()}});
  }
  return steps;
}

void SavePlan(const Plan& plan, const std::string& path) {
  std::error_code size_error;
  if (std::filesystem::file_size(path, size_error) > 0 && !size_error &&
      !nlohmann::json::parse(ReadNamedFile(path, INT32_MAX), nullptr, false).contains("sealed")) {
    throw Error("{} exists and is not a plan, so it is not overwritten", path);
  }
  WritePrivateFile(path, FormatPlanDocument(plan, EncodeBase64(EncodeEnvelope(kPlanKind, plan))));
}

Plan LoadPlan(const std::string& path) {
  const auto document = nlohmann::json::parse(ReadNamedFile(path, INT32_MAX), nullptr, false);
  if (!document.is_object() || !document.contains("sealed") || !document["sealed"].is_string()) {
    throw Error("{} is damaged, or is not a plan saved with --plan-out", path);
  }
  const auto& envelope = document["sealed"].get_ref<const std::string&>();
  Plan plan;
  RequireIntact(DecodeEnvelope(DecodeBase64(envelope).value_or(""), kPlanKind, plan), kPlanKind,
                path);
  if (nlohmann::json::parse(FormatPlanDocument(plan, EncodeBase64(*DecodeBase64(envelope)))) !=
      document) {
    throw Error("{} has been edited, and a plan can only be applied as it was made", path);
  }
  for (const Step& step : plan.steps()) {
    if (step.action() != ACTION_REWRITE_STORAGE) RequireContained(step.path(), path);
  }
  return plan;
}

void RequireIntact(EnvelopeStatus status, std::string_view kind, const std::string& file) {
  switch (status) {
    case EnvelopeStatus::kIntact:
      return;
    case EnvelopeStatus::kOtherKind:
      throw Error("{} is not a {}", file, kind);
    case EnvelopeStatus::kNewerVersion:
      throw Error("the {} {} was written by a newer statefsck", kind, file);
    case EnvelopeStatus::kCorrupt:
      throw Error("the {} {} is damaged: it fails its checksum", kind, file);
  }
}

void RequireContained(const std::string& path, const std::string& file) {
  if (!path.empty() && !IsContainedPath(path))
    throw Error("{} holds a path that leads out of the store", file);
}

}  // namespace statefsck
