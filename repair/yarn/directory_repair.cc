// Repairs missing and stray directories. A stray that stops the RM may contain valid records, for
// example after a backup was restored one level too deep.
#include <fmt/format.h>

#include "formats/path.h"
#include "formats/yarn/protobuf_salvage.h"
#include "repair/yarn/repair_context.h"

namespace statefsck::yarn {
namespace {

std::optional<RecordId> ParseRecordName(std::string_view name) {
  if (const auto app = ParseAppId(name)) return RecordId{.kind = Kind::kApp, .app = *app};
  if (const auto attempt = ParseAttemptId(name)) {
    return RecordId{.kind = Kind::kAttempt, .app = attempt->app, .number = attempt->number};
  }
  const bool is_key = Consume(name, kKeyPrefix);
  if (!is_key && !Consume(name, kTokenPrefix)) return std::nullopt;
  const PathInfo path_info = MakeNumberedInfo(is_key ? Kind::kKey : Kind::kToken, name);
  return RecordId{.kind = path_info.kind, .number = path_info.number};
}

template <typename Message>
bool HasFinalState(std::string_view bytes) {
  Message message;
  return !ParseRecord(bytes, message) && HasEnded(message);
}

// Returns the loss from removing the records below `directory` that have no canonical copy.
Loss AssessSubtreeLoss(const RepairContext& context, std::string_view directory) {
  const Source& store = context.plan_builder.GetResult();
  Loss loss = LOSS_NONE;
  for (const Child& child : store.List(directory)) {
    const std::string path = JoinPath(directory, child.name);
    loss = std::max(loss, AssessSubtreeLoss(context, path));
    const std::optional<RecordId> id = ParseRecordName(StripStageSuffix(child.name));
    const Node node = id ? store.Read(path) : Node();
    if (!id || (node.data().empty() && node.fault() == FAULT_NONE) ||
        Exists(store.Read(context.GetCanonicalPath(*id))))
      continue;
    const bool ended = (id->kind == Kind::kApp && HasFinalState<pb::App>(node.data())) ||
                       (id->kind == Kind::kAttempt && HasFinalState<pb::Attempt>(node.data()));
    loss = std::max(loss, ended ? LOSS_HISTORY : LOSS_LIVE);
  }
  return loss;
}

}  // namespace

void RepairStray(const RepairContext& context, std::string_view path, Loss min_loss) {
  LossAssessment assessment{min_loss, "The RM cannot work with this in the store."};
  if (const Loss loss = AssessSubtreeLoss(context, path); loss != LOSS_NONE) {
    assessment.loss = std::max(loss, min_loss);
    assessment.reason += fmt::format(
        " {} holds records that are stored nowhere else: to keep them, move them to their own "
        "places first.",
        path);
  }
  context.MoveToQuarantine(path, assessment);
}

// The contents of a missing directory are unknown. The AM key and proxy CA are repaired separately.
void RepairMissingRoot(const RepairContext& context, std::string_view path) {
  LossAssessment assessment{.reason = "Create it empty, as the RM would."};
  if (path == kReservationRoot || path == kCaRoot) assessment.loss = LOSS_HISTORY;
  if (path == kAppRoot || path.starts_with(kTokenRoot)) assessment.loss = LOSS_LIVE;
  if (assessment.loss != LOSS_NONE) {
    assessment.reason +=
        " What it held is lost: if it was only moved or renamed, put it back instead.";
  }
  context.plan_builder.MakeDirectory(path, assessment);
}

}  // namespace statefsck::yarn
