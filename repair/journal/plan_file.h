#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>

#include "formats/plan/envelope.h"
#include "formats/plan/plan.pb.h"

// A saved plan is JSON: the human-readable steps, and the plan's base64 envelope in "sealed".
namespace statefsck {

// Returns the steps as shown in reports and plan files, without record data.
nlohmann::ordered_json ConvertStepsToJson(const Plan& plan);

void SavePlan(const Plan& plan, const std::string& path);
// Throws unless the envelope is intact and the JSON fields match the plan in it.
Plan LoadPlan(const std::string& path);

// These validate an envelope or a path that was read from the plan or journal `file`.
void RequireIntact(EnvelopeStatus status, std::string_view kind, const std::string& file);
void RequireContained(const std::string& path, const std::string& file);

}  // namespace statefsck
