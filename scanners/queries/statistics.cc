#include "scanners/queries/statistics.h"

#include <algorithm>
#include <unordered_map>

#include "formats/path.h"
#include "formats/text.h"
#include "formats/zookeeper/jute.h"

namespace statefsck {
namespace {

class UsageAccumulator {
 public:
  void Add(std::string_view name, int64_t count, uint64_t bytes) {
    if (last_ == nullptr || last_->name != name) {
      last_ = &totals_[name];
      if (last_->name.empty()) last_->name = name;
    }
    last_->count += count;
    last_->bytes += static_cast<int64_t>(bytes);
  }

  std::vector<UsageTotal> GetSortedTotals() const {
    std::vector<UsageTotal> sorted;
    sorted.reserve(totals_.size());
    for (const auto& [name, total] : totals_) sorted.push_back(total);
    std::ranges::sort(sorted, [](const UsageTotal& a, const UsageTotal& b) {
      return std::tie(b.bytes, a.name) < std::tie(a.bytes, b.name);
    });
    return sorted;
  }

 private:
  std::unordered_map<std::string_view, UsageTotal> totals_;
  UsageTotal* last_ = nullptr;
};

size_t ComputeTextSize(const Field& field) {
  if (field.stored) return field.stored->size();
  if (const auto* text = std::get_if<std::string>(&field.value)) return text->size();
  size_t size = 0;
  if (const auto* group = std::get_if<Field::Group>(&field.value)) {
    for (const Field& member : *group) size += ComputeTextSize(member);
  }
  return size;
}

}  // namespace

UsageBreakdown ComputeUsage(const RecordTable& listing) {
  UsageAccumulator kinds, states, users, queues;
  for (const RecordRow& row : listing.rows) {
    kinds.Add(row.kind, 1, row.size);
    const RecordRow& app = row.app != nullptr ? *row.app : row;
    if (app.kind != "app" && app.kind != "driver") continue;
    const int count = &app == &row ? 1 : 0;
    if (!app.state.empty()) states.Add(app.state, count, row.size);
    if (!app.user.empty()) users.Add(app.user, count, row.size);
    if (!app.queue.empty()) queues.Add(app.queue, count, row.size);
  }
  return {kinds.GetSortedTotals(), states.GetSortedTotals(), users.GetSortedTotals(),
          queues.GetSortedTotals()};
}

std::vector<UsageTotal> MergeRemainder(std::vector<UsageTotal> totals, size_t shown_count) {
  if (totals.size() > shown_count + 1) {
    UsageTotal remainder{"(" + FormatCount(totals.size() - shown_count, "other") + ")"};
    for (; totals.size() > shown_count; totals.pop_back()) {
      remainder.count += totals.back().count;
      remainder.bytes += totals.back().bytes;
    }
    totals.push_back(remainder);
  }
  return totals;
}

std::vector<const RecordRow*> FindLargestRows(const RecordTable& listing, size_t count) {
  std::vector<const RecordRow*> rows;
  rows.reserve(listing.rows.size());
  for (const RecordRow& row : listing.rows) rows.push_back(&row);
  count = std::min(count, rows.size());
  std::ranges::partial_sort(rows, rows.begin() + count, [](const RecordRow* a, const RecordRow* b) {
    return std::tie(b->size, a) < std::tie(a->size, b);
  });
  rows.resize(count);
  return rows;
}

UsageTotal FindLargestField(const Field::Group& fields) {
  UsageAccumulator accumulator;
  for (const Field& field : fields) accumulator.Add(field.name, 1, ComputeTextSize(field));
  const std::vector<UsageTotal> sorted = accumulator.GetSortedTotals();
  if (sorted.empty()) return {};
  const UsageTotal& largest = sorted.front();
  const auto* group =
      std::get_if<Field::Group>(&std::ranges::find(fields, largest.name, &Field::name)->value);
  if (group == nullptr || largest.count > 1) return largest;
  const UsageTotal inner = FindLargestField(*group);
  return inner.name.empty() ? largest
                            : UsageTotal{largest.name + "." + inner.name, inner.count, inner.bytes};
}

Reply FindLargestRead(const RecordTable& listing) {
  const auto row = std::ranges::max_element(listing.rows, {}, &RecordRow::size);
  if (row == listing.rows.end()) return {};
  return {row->path, static_cast<int64_t>(row->size) + zookeeper::kReplyOverhead};
}

Reply FindLargestListing(const RecordTable& listing) {
  std::unordered_map<std::string_view, Reply> replies;
  Reply largest;
  for (const RecordRow& row : listing.rows) {
    const std::string_view parent = GetParentPath(row.path);
    Reply& reply = replies.try_emplace(parent, parent, zookeeper::kReplyOverhead).first->second;
    reply.bytes += zookeeper::GetListingEntrySize(row.path);
    ++reply.children;
    if (reply.bytes > largest.bytes) largest = reply;
  }
  return largest;
}

}  // namespace statefsck
