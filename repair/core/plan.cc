#include "repair/core/plan.h"

#include <fmt/format.h>

#include <array>

#include "formats/digest.h"

namespace statefsck {

std::string_view ToString(Loss loss) { return std::array{"none", "history", "live"}.at(loss); }

std::string_view ToString(Action action) {
  return std::array{"put", "remove", "move", "set-metadata", "mend"}.at(action);
}

Loss GetUnrequestedLoss(const Plan& plan) {
  Loss worst = LOSS_NONE;
  for (const Step& step : plan.steps()) {
    if (!step.requested()) worst = std::max(worst, step.loss());
  }
  return worst;
}

std::string ComputeNodeFingerprint(const Node& node) {
  if (const Metadata& file = node.metadata(); node.fault() != FAULT_NONE && file.has_file_id()) {
    return ComputeSha256(
        fmt::format("{} {} {}", file.file_id(), file.length(), file.modified_ns()));
  }
  return ComputeSha256(fmt::format("{} {} {} {} ", static_cast<int>(node.type()), node.has_data(),
                                   node.has_sidecar(), node.data().size()) +
                       node.data() + node.sidecar());
}

}  // namespace statefsck
