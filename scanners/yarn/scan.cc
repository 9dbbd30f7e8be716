#include "scanners/yarn/scan.h"

#include <boost/sort/flat_stable_sort/flat_stable_sort.hpp>
#include <unordered_set>

#include "formats/path.h"
#include "formats/yarn/protobuf_salvage.h"
#include "scanners/core/parallel.h"
#include "scanners/yarn/summarizer.h"

namespace statefsck::yarn {
namespace {

// Hadoop 2.7 does not parse fields added later, so the release must be chosen before the scan.
Release ChooseParserRelease(const Source& store, const Layout& layout, const Settings& settings) {
  if (settings.release) return *settings.release;
  pb::Version version;
  const bool is_hadoop_2_7 = !ParseRecord(store.ReadNode(kVersionPath).data(), version) &&
                             IsComplete(version) &&
                             version.minor_number() == layout.GetLoaderTraits().minor_version_2_7;
  return is_hadoop_2_7 ? Release::k2_7 : Release::k3_5;
}

template <typename Item>
void MoveInto(std::vector<Item>& all, std::vector<Item>& part) {
  all.insert(all.end(), std::make_move_iterator(part.begin()), std::make_move_iterator(part.end()));
  part = std::vector<Item>();
}

template <typename Summary>
void Sort(Table<Summary>& table) {
  if constexpr (requires(Summary summary) { summary.GetGroupId(); }) {
    if (table.empty()) return;
    // Contiguous sort keys avoid pointer dereferences in comparisons.
    std::vector<std::pair<decltype(table[0]->GetGroupId()), Summary*>> keyed_summaries;
    keyed_summaries.reserve(table.size());
    for (Summary* summary : table) keyed_summaries.emplace_back(summary->GetGroupId(), summary);
    // The input consists of long presorted runs.
    boost::sort::flat_stable_sort(
        keyed_summaries.begin(), keyed_summaries.end(), [](const auto& a, const auto& b) {
          return a.first != b.first ? a.first < b.first : a.second->path < b.second->path;
        });
    std::ranges::transform(keyed_summaries, table.begin(),
                           [](const auto& item) { return item.second; });
  } else {
    std::ranges::sort(table, {}, &Summary::path);
  }
}

std::vector<AppRecordGroup> GroupRecords(const Table<App>& apps, const Table<Attempt>& attempts) {
  std::vector<AppRecordGroup> groups;
  groups.reserve(apps.size());
  auto app = apps.begin();
  auto attempt = attempts.begin();
  while (app != apps.end() || attempt != attempts.end()) {
    AppId id = app != apps.end() ? (*app)->GetGroupId() : (*attempt)->GetGroupId().app;
    if (attempt != attempts.end()) id = std::min(id, (*attempt)->GetGroupId().app);
    const auto first_app = app;
    const auto first_attempt = attempt;
    while (app != apps.end() && (*app)->GetGroupId() == id) ++app;
    while (attempt != attempts.end() && (*attempt)->GetGroupId().app == id) ++attempt;
    groups.push_back({id, {first_app, app}, {first_attempt, attempt}});
  }
  return groups;
}

void MarkSuperseded(const Inventory& store) {
  std::unordered_set<std::string_view> replaced;
  store.ForEachRecord([&](const Record& record) {
    if (record.path_info.stage == WriteStage::kPromoted &&
        record.decode_error != DecodeError::kMissing) {
      replaced.insert(record.path.substr(0, record.path.rfind('.')));
    }
  });
  if (replaced.empty()) return;
  store.ForEachRecord([&](Record& record) { record.superseded = replaced.contains(record.path); });
}

void MergePart(Inventory& all, Inventory& part) {
  std::apply([&](auto... tables) { (MoveInto(all.*tables, part.*tables), ...); },
             Inventory::kRecordTables);
  MoveInto(all.first_unreadable_path, part.first_unreadable_path);
  MoveInto(all.app_directories, part.app_directories);
  all.has_temporary_files = all.has_temporary_files || part.has_temporary_files;
  all.has_sidecars = all.has_sidecars || part.has_sidecars;
}

// Calls `process_table` for each table, in parallel if the inventory is large.
template <typename TableFunction>
void ForEachTable(Inventory& all, TableFunction process_table) {
  const auto jobs = std::apply(
      [&](auto... tables) {
        return std::vector<std::function<void()>>{
            [&, tables] { process_table(all.*tables); }...,
            [&] { process_table(all.first_unreadable_path); }};
      },
      Inventory::kRecordTables);
  ParallelFor(jobs.size(), all.IsLarge() ? 1 : jobs.size(),
              [&](int /*worker*/, size_t i) { jobs[i](); });
}

void SortInventory(Inventory& all) {
  ForEachTable(all, [](auto& table) { Sort(table); });
  std::ranges::sort(all.app_directories);
  all.groups = GroupRecords(all.apps, all.attempts);
  if (all.has_temporary_files) MarkSuperseded(all);
}

// Adds the entries that `walk` visits.
void Summarize(Inventory& all, Release release, const std::function<void(const Visitor&)>& walk) {
  ArenaPool& pool = *all.pools.emplace_back(std::make_shared<ArenaPool>());
  std::vector<std::unique_ptr<Summarizer>> workers(kMaxWorkerCount);
  walk([&](int worker, const Entry& entry) {
    if (!workers[worker])
      workers[worker] = std::make_unique<Summarizer>(*all.layout, release, pool);
    workers[worker]->Add(entry);
  });
  for (const std::unique_ptr<Summarizer>& worker : workers) {
    if (worker) MergePart(all, worker->GetInventory());
  }
  SortInventory(all);
}

}  // namespace

Inventory Scan(const Source& store, const Settings& settings) {
  Inventory all;
  all.layout = &GetLayout(store.GetBackend());
  all.on_hdfs = store.IsOnHdfs();
  Summarize(all, ChooseParserRelease(store, *all.layout, settings),
            [&](const Visitor& visit) { store.Walk("", visit); });
  return all;
}

// Falls back to a full scan if the version changed, which affects parsing, or if a temporary file
// changed, which affects the summary of its record.
Inventory Rescan(const Inventory& base, const OverlaySource& result, const Settings& settings) {
  std::unordered_set<std::string_view> replaced(result.GetReplaced().size());
  std::set<AppId> directories;
  for (const auto& [path, node] : result.GetReplaced()) {
    if (path == kVersionPath || StripStageSuffix(path) != path) return Scan(result, settings);
    replaced.insert(path);
    if (base.app_directories.empty() || GetParentPath(path) != kAppRoot) continue;
    const PathInfo path_info = base.layout->Locate(path, NODE_DIRECTORY);
    if (path_info.kind == Kind::kAppDirectory) directories.insert(path_info.app);
  }
  Inventory all = base;
  const auto drop_replaced = [&](auto& table) {
    std::erase_if(table, [&](const auto* summary) { return replaced.contains(summary->path); });
  };
  ForEachTable(all, drop_replaced);
  std::erase_if(all.app_directories, [&](AppId id) { return directories.contains(id); });
  Summarize(all, ChooseParserRelease(result, *all.layout, settings),
            [&](const Visitor& visit) { result.WalkReplaced("", visit); });
  return all;
}

}  // namespace statefsck::yarn
