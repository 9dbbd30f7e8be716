#include "scanners/core/finding.h"

#include <array>
#include <tuple>

#include "scanners/core/finding_types.h"

namespace statefsck {

// Indexed by Severity.
constexpr std::array kVerdictOfSeverity = {Verdict::kHealthy, Verdict::kDegraded, Verdict::kUnknown,
                                           Verdict::kBlocked};

Finding& Findings::AddFinding(const FindingType& type, std::string_view path, std::string message) {
  all_.push_back({&type, type.severity, std::string(path), std::move(message)});
  return all_.back();
}

void Findings::Sort() {
  std::ranges::sort(all_, [](const Finding& a, const Finding& b) {
    return std::tie(b.severity, a.path, a.type->id, a.message) <
           std::tie(a.severity, b.path, b.type->id, b.message);
  });
}

const Finding* Findings::FindStorageDamage() const {
  const auto found = std::ranges::find_if(all_, [](const Finding& finding) {
    return finding.rewrite && finding.severity != Severity::kNotice;
  });
  return found == all_.end() ? nullptr : &*found;
}

bool IsContentUnknown(const Finding& finding) {
  return finding.severity == Severity::kUnknown && !finding.type->is_content_known;
}

bool Findings::HasUnknownContent() const { return std::ranges::any_of(all_, IsContentUnknown); }

bool Findings::Has(Severity severity) const {
  return std::ranges::find(all_, severity, &Finding::severity) != all_.end();
}

bool Findings::Has(const FindingType& type) const {
  return std::ranges::find(all_, &type, &Finding::type) != all_.end();
}

Verdict Findings::GetVerdict() const {
  Severity worst = Severity::kNotice;
  for (const Finding& finding : all_) worst = std::max(worst, finding.severity);
  return kVerdictOfSeverity.at(static_cast<size_t>(worst));
}

void AddUnreadableFinding(std::string_view path, Fault fault, std::string_view detail,
                          Findings& findings) {
  const std::string cause = std::string(detail) + ".";
  switch (fault) {
    case FAULT_NONE:
      findings.AddFinding(kEntryLink, path, "Is a symbolic link.");
      return;
    case FAULT_DENIED:
      findings.AddFinding(kEntryDenied, path, cause);
      return;
    case FAULT_TOO_LARGE:
      findings.AddFinding(kEntryTooLarge, path, cause);
      return;
    case FAULT_UNCLOSED:
      findings.AddFinding(kFileUnclosed, path, cause);
      return;
    case FAULT_SKIPPED:
      return;
    default:
      findings.AddFinding(kEntryUnreachable, path, cause);
      return;
  }
}

std::string_view ToString(Severity severity) {
  constexpr std::array kNames = {"notice", "loss", "unknown", "blocker"};
  return kNames.at(static_cast<size_t>(severity));
}

std::string_view ToString(Verdict verdict) {
  constexpr std::array kNames = {"healthy", "degraded", "blocked", "unknown"};
  return kNames.at(static_cast<size_t>(verdict));
}

Verdict GetWorseVerdict(Verdict a, Verdict b) {
  return *std::max(std::ranges::find(kVerdictOfSeverity, a),
                   std::ranges::find(kVerdictOfSeverity, b));
}

}  // namespace statefsck
