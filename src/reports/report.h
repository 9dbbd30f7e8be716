#pragma once

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "formats/plan/plan.pb.h"
#include "repair/core/prune_options.h"
#include "scanners/core/finding.h"
#include "scanners/core/record_table.h"
#include "scanners/core/source.h"
#include "src/reports/report_arguments.h"

namespace statefsck {

struct PlanReport {
  const Plan* plan;
  Findings left;  // The findings that remain after the plan.
  std::optional<Verdict>
      applied_verdict;  // The verdict after writing; unset if nothing was written.
  std::string journal;
  std::string undo_command;
  std::string output;
  std::vector<std::string> instructions;  // The steps to deploy `output`.
  std::optional<PruneStatistics> prune_statistics;
  std::string note;
};

// A suggested next command and its reason.
struct Suggestion {
  std::string why;
  std::string command;
};

struct StoreReport {
  // Returns the store's verdict, including ignored findings.
  Verdict GetVerdict() const;
  // Return the three sentences of the report header.
  std::string DescribeVerdict() const;
  std::string DescribeStore() const;
  std::string DescribeAssumptions() const;

  std::string location;
  std::string_view system;
  std::string_view daemon;
  Backend backend = Backend::kFileSystem;
  std::string version;
  std::string contents;
  size_t apps = 0, running = 0;
  bool never_started = false;
  std::string release;         // The target release of the verdict.
  std::string configuration;   // The configuration directory, if any.
  std::string_view unchecked;  // The checks that were skipped, such as "queues".
  std::string error;           // The error that prevented a verdict; already logged.
  Findings findings;
  Findings ignored;
  Severity fail_on = Severity::kLoss;
  std::string charts;  // Only for the HTML page.
  std::optional<PlanReport> plan;
  std::vector<Suggestion> suggestions;  // The preferred one first.
};

struct WriteReport {
  std::string location;
  std::string_view what;
  int changes = 0;
  std::string journal;
  std::string undo_command;
  std::string advice;
  bool epoch_kept = false;
};

// A step, and the number of directly preceding steps that apply the same change under its path.
struct FoldedStep {
  std::string FormatSubject() const;

  const Step* step;
  size_t below = 0;
};

// Functions shared by the output formats.
std::array<std::pair<Verdict, size_t>, 4> CountVerdicts(std::span<const StoreReport> reports);
std::vector<std::vector<const Finding*>> GroupByType(const Findings& findings);
std::vector<FoldedStep> FoldSteps(const Plan& plan);
std::string Describe(const PruneStatistics& prune_statistics);

// An output format for verdicts. Writes to standard output, and escapes text from the store.
class VerdictReporter {
 public:
  virtual ~VerdictReporter() = default;

  virtual void PrintStores(std::span<const StoreReport> reports) = 0;
  // A command with a plan calls PrintPlanPreview() before it prompts or writes, and then
  // PrintPlanResult(), also after a failure. A format that is one document prints only in the
  // latter.
  virtual void PrintPlanPreview(const StoreReport& /*report*/) {}
  virtual void PrintPlanResult(const StoreReport& report) { PrintStores({&report, 1}); }
};

// An output format that every command supports.
class Reporter : public VerdictReporter {
 public:
  virtual void PrintWriteReport(const WriteReport& report) = 0;
  virtual void PrintDetails(std::span<const RecordDetail> details) = 0;
  virtual void PrintFindingTypes(std::span<const FindingCategory> categories) = 0;
};

std::unique_ptr<Reporter> MakeTextReporter(bool fold_repeats);
std::unique_ptr<Reporter> MakeJsonReporter();
std::unique_ptr<VerdictReporter> MakeHtmlReporter();
std::unique_ptr<VerdictReporter> MakeJunitReporter();
std::unique_ptr<VerdictReporter> MakePrometheusReporter();

// The one that --format names.
std::unique_ptr<Reporter> MakeReporter(const ReportArguments& options);
std::unique_ptr<VerdictReporter> MakeVerdictReporter(const ReportArguments& options);

}  // namespace statefsck
