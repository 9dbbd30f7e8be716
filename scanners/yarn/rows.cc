#include "scanners/yarn/rows.h"

#include <fmt/format.h>

#include <map>

#include "formats/path.h"
#include "scanners/yarn/app_view.h"
#include "scanners/yarn/rule_context.h"

namespace statefsck::yarn {
namespace {

RecordRow BuildRow(const Record& record, RecordTable& table) {
  return {.kind = ToString(record.path_info.kind),
          .id = record.path_info.split > 0 && record.path_info.kind != Kind::kAttempt
                    ? table.Keep(FormatRecordId(record.path, record.path_info))
                    : GetBaseName(StripStageSuffix(record.path)),
          .path = record.path,
          .size = record.size,
          .damaged = !IsUsable(record) || !record.is_complete};
}

RecordRow BuildAppRow(const AppView& view, RecordTable& table) {
  const App& app = *view.app;
  RecordRow row = BuildRow(app, table);
  if (view.id != AppId() && (!app.path_info.is_canonical || view.id != app.path_info.app))
    row.id = table.Keep(ToString(view.id));
  row.ended = IsUsable(app) && app.id == view.id && app.IsEnded();
  row.damaged = row.damaged || app.defects != 0;
  for (const Attempt* attempt : view.attempts) {
    if (row.user.empty()) row.user = attempt->user;
  }
  row.state = "UNKNOWN";
  if (view.GetRunState() == AppRunState::kRunning) row.state = "RUNNING";
  if (view.GetRunState() == AppRunState::kWaiting) row.state = "ACCEPTED";
  if (app.id != view.id) return row;
  if (!app.user.empty()) row.user = app.user;
  row.name = app.name;
  row.queue = app.queue;
  row.type = app.type;
  row.started = app.submitted;
  row.finished = app.finished;
  const Attempt* last = view.GetLastAttempt();
  if (app.state) {
    row.state = pb::App::State_Name(*app.state);
  } else if (last != nullptr && last->IsEnded() && view.GetRunState() == AppRunState::kFinished) {
    row.state = pb::Attempt::State_Name(*last->state);
  }
  if (last != nullptr && last->outcome) row.outcome = pb::Outcome_Name(*last->outcome);
  return row;
}

RecordRow BuildAttemptRow(const Attempt& attempt, const RecordRow* app, RecordTable& table) {
  RecordRow row = BuildRow(attempt, table);
  row.app = app;
  row.epoch = attempt.epoch;
  row.user = attempt.user;
  row.state = attempt.has_started ? "RUNNING" : "UNKNOWN";
  if (attempt.state) row.state = pb::Attempt::State_Name(*attempt.state);
  if (attempt.outcome) row.outcome = pb::Outcome_Name(*attempt.outcome);
  row.started = attempt.started;
  row.finished = attempt.finished;
  return row;
}

void AddDetails(const Record& /*record*/, RecordRow& /*row*/, RecordTable& /*listing*/) {}
void AddDetails(const Key& key, RecordRow& row, RecordTable& /*listing*/) {
  row.finished = key.expires;
}

void AddDetails(const Version& version, RecordRow& row, RecordTable& table) {
  if (version.is_complete)
    row.name = table.Keep(fmt::format("{}.{}", version.major_number, version.minor_number));
}

void AddDetails(const Counter& counter, RecordRow& row, RecordTable& table) {
  if (counter.is_complete) row.name = table.Keep(std::to_string(counter.value));
}

void AddDetails(const Token& token, RecordRow& row, RecordTable& /*listing*/) {
  row.user = token.owner;
  row.started = token.issued;
  row.finished = token.expires;
}

void AddDetails(const Reservation& reservation, RecordRow& row, RecordTable& /*listing*/) {
  row.user = reservation.user;
  row.name = reservation.name;
  row.queue = GetBaseName(GetParentPath(reservation.path));
  row.started = reservation.from;
  row.finished = reservation.until;
}

// An app id contains the time at which its RM became active. An attempt that is not yet stored is
// recreated at a restart, so the earliest attempt of an epoch began after that epoch's RM start.
std::vector<Restart> FindRestarts(const Inventory& store) {
  std::map<int64_t, Restart> restarts;
  for (const AppRecordGroup& group : store.groups) {
    const int64_t time = group.id.cluster_time;
    if (time > 0) restarts.try_emplace(restarts.end(), time, Restart{time});
  }
  std::map<int32_t, int64_t> first_start_by_epoch;
  for (const Attempt* attempt : store.attempts) {
    if (!IsUsable(*attempt) || attempt->epoch < 0 || attempt->started <= 0) continue;
    int64_t& time =
        first_start_by_epoch.try_emplace(attempt->epoch, attempt->started).first->second;
    time = std::min(time, attempt->started);
  }
  for (const auto& [epoch, time] : first_start_by_epoch) {
    const auto next = restarts.upper_bound(time);
    if (next != restarts.begin() && std::prev(next)->second.epoch < 0) {
      std::prev(next)->second.epoch = epoch;
    } else {
      restarts.try_emplace(time, Restart{time, epoch, false});
    }
  }
  std::vector<Restart> sorted_restarts;
  sorted_restarts.reserve(restarts.size());
  for (const auto& [time, restart] : restarts) sorted_restarts.push_back(restart);
  return sorted_restarts;
}

}  // namespace

std::string FormatRecordId(std::string_view path, const PathInfo& path_info) {
  if (path_info.is_canonical) {
    if (path_info.kind == Kind::kApp) return ToString(path_info.app);
    if (path_info.kind == Kind::kToken) return fmt::format("{}{}", kTokenPrefix, path_info.number);
  }
  return std::string(GetBaseName(StripStageSuffix(path)));
}

RecordTable ListRecords(const Inventory& store) {
  RecordTable table;
  std::vector<RecordRow>& rows = table.rows;
  size_t max_row_count = 0;
  std::apply([&](auto... tables) { max_row_count = ((store.*tables).size() + ...); },
             Inventory::kRecordTables);
  rows.reserve(max_row_count);
  PreferHugePages(rows.data(), max_row_count * sizeof(RecordRow));
  for (const AppRecordGroup& group : store.groups) {
    const AppView view(group);
    const RecordRow* app =
        view.app != nullptr ? &rows.emplace_back(BuildAppRow(view, table)) : nullptr;
    for (const Attempt* attempt : view.attempts)
      rows.push_back(BuildAttemptRow(*attempt, app, table));
  }
  store.ForEachRecord([&](const auto& record) {
    const Kind kind = record.path_info.kind;
    if (!IsRecord(kind) || kind == Kind::kApp || kind == Kind::kAttempt || !record.IsLoaded() ||
        record.decode_error == DecodeError::kNull) {
      return;
    }
    AddDetails(record, rows.emplace_back(BuildRow(record, table)), table);
  });
  table.restarts = FindRestarts(store);
  if (!store.first_unreadable_path.empty())
    table.first_unreadable_path = store.first_unreadable_path.front()->path;
  return table;
}

}  // namespace statefsck::yarn
