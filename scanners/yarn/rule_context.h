#pragma once

#include <string>
#include <type_traits>

#include "scanners/core/finding.h"
#include "scanners/yarn/inventory.h"
#include "scanners/yarn/settings.h"

namespace statefsck::yarn {

// Sets the severity of a newly added finding. Adding another finding invalidates it.
class FindingBuilder {
 public:
  FindingBuilder(Finding& finding, Releases candidates)
      : finding_(finding), candidates_(candidates) {}

  void SetSeverity(Severity severity) { finding_.severity = severity; }

  // `releases` fail to start on this finding. Sets kBlocker if they include the target release,
  // kLoss if they include another candidate, and `otherwise` if they include no candidate.
  void SetBlockingReleases(Releases releases, Severity otherwise = Severity::kLoss);

 private:
  Finding& finding_;
  Releases candidates_;
};

// The inputs and the output of every rule.
struct RuleContext {
  const Inventory& store;
  const Settings& settings;
  Releases writer_releases;
  Releases candidates;  // Releases that may start from the store. The newest is the target.
  Findings& findings;

  FindingBuilder AddFinding(const FindingType& type, std::string_view path,
                            std::string message) const;
  // Prefixes `message` with the app's label: its name, user, queue and run state.
  FindingBuilder AddFinding(const FindingType& type, AppId app, std::string_view path,
                            std::string message) const;

  template <typename Summary>
    requires std::is_base_of_v<Record, Summary>
  FindingBuilder AddFinding(const FindingType& type, const Summary& record,
                            std::string message) const {
    if constexpr (std::is_same_v<Summary, App>) {
      return AddFinding(type, record.GetGroupId(), record.path, std::move(message));
    } else if constexpr (std::is_same_v<Summary, Attempt>) {
      return AddFinding(type, record.GetGroupId().app, record.path, std::move(message));
    } else {
      return AddFinding(type, record.path, std::move(message));
    }
  }

  // Returns true if the target release reads the entry.
  bool IsReadByRelease(const PathInfo& path_info) const {
    return path_info.min_release <= candidates.newest;
  }
};

// Each runs a group of rules. Together they produce all findings in one pass over the inventory.
void CheckEntries(const RuleContext& context);
void CheckStore(const RuleContext& context);
void CheckApps(const RuleContext& context);
void CheckSecrets(const RuleContext& context);
void CheckZnodes(const RuleContext& context);
// Must run after the other rules, because it annotates their findings.
void CheckLoggedFailure(const RuleContext& context, const DaemonLog::Failure& failure);

// Returns a sentence that describes `record.decode_error`.
std::string DescribeDecodeError(const Record& record);

// Returns true if the RM loads `record`, finds no checksum error, and then fails to decode it.
inline bool IsUndecodable(const Record& record) {
  return record.IsLoaded() && record.decode_error >= DecodeError::kNotAFile &&
         record.checksum != Checksum::kFails;
}

// Whether the RM gets a value from the record.
inline bool IsUsable(const Record& record) {
  return record.IsLoaded() && record.IsDecoded() && record.checksum != Checksum::kFails;
}

}  // namespace statefsck::yarn
