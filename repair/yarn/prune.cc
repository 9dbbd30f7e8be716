#include "repair/yarn/prune.h"

#include <fmt/format.h>

#include <mutex>

#include "formats/path.h"
#include "formats/time.h"
#include "formats/yarn/protobuf_salvage.h"
#include "repair/yarn/parallel_planning.h"
#include "scanners/yarn/rows.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

const std::vector<std::string> kAppsOnly = {"app"};

class Pruner {
 public:
  Pruner(PlanBuilder& plan_builder, const Inventory& store)
      : plan_builder_(plan_builder), store_(store) {}

  void RemoveApps(const std::vector<const RecordRow*>& rows) {
    std::vector<AppId> ids;
    ids.reserve(rows.size());
    for (const RecordRow* row : rows) ids.push_back(*ParseAppId(row->id));
    ForEachApp(plan_builder_, store_, ids, [&](PlanBuilder& plan_builder, size_t i) {
      RemoveApp(plan_builder, ids[i], *rows[i]);
    });
    prune_statistics.apps += std::ssize(rows);
  }

  // The RM continues from the highest key id, and signs new tokens only with a newly generated key.
  void RemoveExpiredTokens(int64_t now) {
    std::set<int32_t> referenced_key_ids, released_key_ids;
    bool all_tokens_complete = true;
    for (const Token* token : store_.tokens) {
      const bool is_complete = IsUsable(*token) && token->is_complete;
      all_tokens_complete = all_tokens_complete && is_complete;
      if (is_complete && token->expires <= now && token->path_info.stage == WriteStage::kInPlace) {
        released_key_ids.insert(token->key_id);
        Remove(plan_builder_, *token,
               {.reason = fmt::format("This token of {} expired at {}.",
                                      TruncateUtf8(token->owner, 40), FormatTime(token->expires))});
      } else {
        referenced_key_ids.insert(token->key_id);
      }
    }
    int32_t max_key_id = 0;
    for (const Key* key : store_.keys)
      max_key_id = std::max(max_key_id, IsUsable(*key) ? key->id : 0);
    for (const Key* key : store_.keys) {
      if (all_tokens_complete && IsUsable(*key) && key->is_complete &&
          (key->expires <= now || released_key_ids.contains(key->id)) && key->id < max_key_id &&
          !referenced_key_ids.contains(key->id) && key->path_info.stage == WriteStage::kInPlace) {
        Remove(plan_builder_, *key, {.reason = "This key signed no token that stays."});
      }
    }
  }

  template <typename Message>
  void Trim(const RecordRow& row, size_t max_diagnostics_size) {
    if (row.damaged || row.size <= max_diagnostics_size) return;
    const Node node = plan_builder_.GetResult().Read(row.path);
    Message message;
    if (!node.has_data() || ParseRecord(node.data(), message) ||
        message.diagnostics().size() <= max_diagnostics_size)
      return;
    const std::string reason = fmt::format("Shorten its diagnostics from {} to at most {}.",
                                           FormatCount(message.diagnostics().size(), "byte"),
                                           FormatInteger(max_diagnostics_size));
    message.set_diagnostics(
        max_diagnostics_size < 3 ? "" : TruncateUtf8(message.diagnostics(), max_diagnostics_size));
    std::string bytes = message.SerializeAsString();
    ++prune_statistics.trimmed;
    prune_statistics.bytes += std::ssize(node.data()) - std::ssize(bytes);
    plan_builder_.Put(row.path, std::move(bytes), false, {LOSS_HISTORY, reason});
  }

  void RemoveEmptySplitParents() {
    for (const std::string_view parent : split_parents_) {
      if (plan_builder_.GetResult().List(parent).empty())
        plan_builder_.Remove(parent, {.reason = "Nothing is left below it."});
    }
  }

  PruneStatistics prune_statistics;

 private:
  // Removes the attempts in descending order and the app record last, so the app stays final and
  // has no attempt gap. After an interrupted run the RM still starts and reruns no app.
  void RemoveApp(PlanBuilder& plan_builder, AppId id, const RecordRow& row) {
    const AppRecordGroup group = store_.FindAppGroup(id);
    const LossAssessment assessment{
        LOSS_HISTORY, fmt::format("\"{}\" by {}, {} at {}.", TruncateUtf8(row.name, 60),
                                  TruncateUtf8(row.user, 40), row.state, FormatTime(row.finished))};
    for (auto it = group.attempts.rbegin(); it != group.attempts.rend(); ++it)
      Remove(plan_builder, **it, assessment);
    for (const bool is_last : {false, true}) {
      for (const App* app : group.apps) {
        if ((app->path == row.path) == is_last) Remove(plan_builder, *app, assessment);
      }
    }
    for (const App* app : group.apps) {
      const std::string_view directory = store_.layout->GetAttemptsParent(app->path);
      if (directory != app->path && app->path_info.is_canonical &&
          ContainsNoRecord(plan_builder, directory))
        plan_builder.Remove(directory, assessment);
    }
  }

  void Remove(PlanBuilder& plan_builder, const Record& record, const LossAssessment& assessment) {
    const size_t revision = plan_builder.GetRevision();
    plan_builder.Remove(record.path, assessment);
    if (plan_builder.GetRevision() == revision) return;
    const std::scoped_lock lock(mutex_);
    ++prune_statistics.records;
    prune_statistics.bytes += record.size;
    if (record.path_info.split > 0 && record.path_info.kind != Kind::kAttempt)
      split_parents_.insert(GetParentPath(record.path));
  }

  // `directory` may contain a misplaced record of another app, which the RM loads from there.
  bool ContainsNoRecord(const PlanBuilder& plan_builder, std::string_view directory) const {
    return std::ranges::none_of(plan_builder.GetResult().List(directory), [&](const Child& child) {
      return IsRecord(store_.layout->Locate(JoinPath(directory, child.name), child.type).kind);
    });
  }

  PlanBuilder& plan_builder_;
  const Inventory& store_;
  std::mutex mutex_;  // Guards the statistics and `split_parents_`.
  std::set<std::string_view> split_parents_;
};

}  // namespace

PruneStatistics PlanPrune(PlanBuilder& plan_builder, const CheckResult& check_result,
                          const PruneOptions& prune_options, int64_t now) {
  const RecordTable table = ListRecords(check_result.inventory);
  Pruner pruner(plan_builder, check_result.inventory);
  if (prune_options.RemovesApps()) {
    std::vector<const RecordRow*> rows = SelectRecordRows(table, kAppsOnly, prune_options.apps);
    pruner.prune_statistics.skipped_apps =
        std::erase_if(rows, [](const RecordRow* row) { return !row->ended; });
    pruner.RemoveApps(rows);
  }
  if (prune_options.expired_tokens) pruner.RemoveExpiredTokens(now);
  pruner.RemoveEmptySplitParents();
  if (const std::optional<size_t> max_diagnostics_size = prune_options.max_diagnostics_size) {
    Selection trim_selection = prune_options.apps;
    trim_selection.keep.reset();
    trim_selection.ended_before.reset();
    for (const RecordRow* row : SelectRecordRows(table, {}, trim_selection)) {
      if (row->kind == "app") pruner.Trim<pb::App>(*row, *max_diagnostics_size);
      if (row->kind == "attempt") pruner.Trim<pb::Attempt>(*row, *max_diagnostics_size);
    }
  }
  return pruner.prune_statistics;
}

}  // namespace statefsck::yarn
