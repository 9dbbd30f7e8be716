#include "src/reports/html/charts.h"

#include <fmt/format.h>

#include <unordered_set>

#include "formats/text.h"
#include "formats/time.h"
#include "scanners/queries/statistics.h"

namespace statefsck {
namespace {

// The chart has kSliceCount time slices, each kSliceWidth SVG units wide.
constexpr int kSliceCount = 100;
constexpr int kSliceWidth = 10;
constexpr int kBarTop = 34;
constexpr int kBarHeight = 110;
constexpr int kBaseline = kBarTop + kBarHeight;
constexpr size_t kMaxShownTotals = 8;

struct Slice {
  int submitted = 0, failed = 0, damaged = 0, restarts = 0;
  std::string_view first_damaged;
  const Restart* first_restart = nullptr;
};

bool IsSubmission(const RecordRow& row) { return row.kind == "app" || row.kind == "driver"; }

// A corrupt app or attempt may have no start time; fall back to its first attempt or its app.
int64_t GetEventTime(const RecordRow& row, const RecordTable& listing) {
  if (row.started > 0) return row.started;
  if (row.app != nullptr) return row.app->started;
  return &row != &listing.rows.back() && (&row + 1)->app == &row ? (&row + 1)->started : 0;
}

class TimelineChart {
 public:
  TimelineChart(const RecordTable& listing, const Findings& findings) {
    std::unordered_set<std::string_view> affected_records;
    for (const Finding& finding : findings.GetAll()) {
      if (finding.severity == Severity::kNotice) continue;
      affected_records.insert(finding.app ? finding.app->id : finding.path);
    }
    const auto is_affected = [&](const RecordRow& row) {
      return !affected_records.empty() &&
             (affected_records.contains(row.id) || affected_records.contains(row.path));
    };
    for (const Restart& restart : listing.restarts) ExtendTimeRange(restart.time);
    for (const RecordRow& row : listing.rows) {
      if (IsSubmission(row) && !row.damaged && row.started > 0) ExtendTimeRange(row.started);
    }
    if (min_time_ > max_time_) return;
    for (const Restart& restart : listing.restarts) {
      if (GetSlice(restart.time).restarts++ == 0) GetSlice(restart.time).first_restart = &restart;
    }
    for (const RecordRow& row : listing.rows) {
      const int64_t time = GetEventTime(row, listing);
      if (time > 0 && IsSubmission(row)) {
        ++GetSlice(time).submitted;
        GetSlice(time).failed += row.state == "FAILED" || row.outcome == "FAILED" ? 1 : 0;
      }
      if (time > 0 && is_affected(row) && GetSlice(time).damaged++ == 0)
        GetSlice(time).first_damaged = row.id;
    }
  }

  std::string RenderHtml() const {
    if (min_time_ > max_time_) return "";
    const int max_count = std::max(std::ranges::max(slices_, {}, &Slice::submitted).submitted, 1);
    std::string html = fmt::format(
        R"(<h3>Timeline</h3><svg class="timeline" viewBox="-10 0 {} {}" role="img" aria-label="Apps submitted over time">)",
        kSliceCount * kSliceWidth + 20, kBaseline + 42);
    for (int i = 0; i < kSliceCount; ++i) html += RenderSlice(i, max_count);
    return html +
           fmt::format(
               R"(<path class="axis" d="M0 {0}h{1}"/><text y="{2}">{3}</text><text x="{1}" y="{2}" text-anchor="end">{4}</text></svg>)"
               R"(<p class="legend"><i class="submitted"></i>apps submitted, at most {5} a bar <i class="failed"></i>of them failed )"
               R"(<i class="restart"></i>RM start <i class="damaged"></i>damaged record, where its time is known</p>)",
               kBaseline, kSliceCount * kSliceWidth, kBaseline + 36, FormatTime(min_time_),
               FormatTime(max_time_), FormatInteger(max_count));
  }

 private:
  void ExtendTimeRange(int64_t time) {
    min_time_ = std::min(min_time_, time);
    max_time_ = std::max(max_time_, time);
  }

  Slice& GetSlice(int64_t time) {
    return slices_.at((std::clamp(time, min_time_, max_time_) - min_time_) /
                      ((max_time_ - min_time_) / kSliceCount + 1));
  }

  std::string RenderSlice(int index, int max_count) const {
    const Slice& slice = slices_.at(index);
    const int x = index * kSliceWidth;
    const auto render_bar = [&](std::string_view kind, int count) {
      const int64_t height = std::max<int64_t>(int64_t{count} * kBarHeight / max_count, 1);
      return count == 0
                 ? ""
                 : fmt::format(
                       R"(<rect class="{}" x="{}" y="{}" width="{}" height="{}"><title>{} {}</title></rect>)",
                       kind, x + 1, kBaseline - height, kSliceWidth - 2, height,
                       FormatInteger(count), kind);
    };
    const auto format_remainder = [](int count) {
      return count > 1 ? fmt::format(", and {} more", FormatInteger(count - 1)) : "";
    };
    std::string html =
        render_bar("submitted", slice.submitted) + render_bar("failed", slice.failed);
    if (const Restart* restart = slice.first_restart) {
      html += fmt::format(
          R"(<path class="restart" d="M{} {}V22l-5-12h10l-5 12"><title>RM started {} {}{}{}</title></path>)",
          x, kBaseline, restart->exact ? "at" : "by", FormatTime(restart->time),
          restart->epoch >= 0 ? fmt::format(" with epoch {}", restart->epoch) : "",
          format_remainder(slice.restarts));
    }
    if (slice.damaged > 0) {
      html += fmt::format(
          R"(<circle class="damaged" cx="{}" cy="{}" r="4.5"><title>{}{}</title></circle>)",
          x + kSliceWidth / 2, kBaseline + 11, EscapeHtml(slice.first_damaged),
          format_remainder(slice.damaged));
    }
    return html;
  }

  int64_t min_time_ = INT64_MAX;
  int64_t max_time_ = 0;
  std::array<Slice, kSliceCount> slices_{};
};

std::string RenderBars(std::string_view title, std::vector<UsageTotal> usage) {
  if (usage.empty()) return "";
  usage = MergeRemainder(std::move(usage), kMaxShownTotals);
  const int64_t max_bytes =
      std::max<int64_t>(std::ranges::max(usage, {}, &UsageTotal::bytes).bytes, 1);
  std::string html = fmt::format(R"(<table class="bars"><caption>{}</caption>)", title);
  for (const UsageTotal& total : usage) {
    html += fmt::format(R"(<tr><th>{}<td><div style="width:{}%"></div><td>{}<td>{})",
                        EscapeHtml(TruncateUtf8(total.name, 60)), 100 * total.bytes / max_bytes,
                        FormatByteSize(total.bytes), FormatInteger(total.count));
  }
  return html + "</table>";
}

}  // namespace

std::string EscapeHtml(std::string_view text) {
  const std::string printable = EscapeControlCharacters(text);
  std::string html;
  for (std::string_view rest = printable; !rest.empty();) {
    const auto* special = std::ranges::find_if(
        rest, [](char c) { return c == '<' || c == '>' || c == '&' || c == '"'; });
    html.append(rest.begin(), special);
    if (special == rest.end()) break;
    html += *special == '"' ? "&quot;"
                            : (*special == '&' ? "&amp;" : (*special == '<' ? "&lt;" : "&gt;"));
    rest = {special + 1, rest.end()};
  }
  return html;
}

std::string RenderCharts(const RecordTable& listing, const Findings& findings) {
  UsageBreakdown usage = ComputeUsage(listing);
  return TimelineChart(listing, findings).RenderHtml() +
         R"(<h3>What takes the space</h3><div class="space">)" +
         RenderBars("Records by kind", std::move(usage.by_kind)) +
         RenderBars("Apps by state", std::move(usage.by_state)) +
         RenderBars("Apps by user", std::move(usage.by_user)) +
         RenderBars("Apps by queue", std::move(usage.by_queue)) + "</div>";
}

}  // namespace statefsck
