#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/plan/plan.pb.h"
#include "scanners/core/finding_types.h"

namespace statefsck {

// The app that a finding refers to. Fields that corruption made unreadable are empty.
struct AppLabel {
  std::string id;
  std::string user;
  std::string name;
  std::string queue;
  std::string_view activity;  // "running", "waiting", "finished" or "state unknown".
};

// The effect of rewriting the storage files to resolve a finding in them.
struct StorageRepair {
  Loss loss = LOSS_NONE;
  std::string reason;
};

struct Finding {
  const FindingType* type;
  Severity severity;
  std::string path;  // Relative to the store's root.
  std::string message;
  std::optional<AppLabel> app;
  std::optional<StorageRepair> rewrite;

  bool HasType(const FindingType& other) const { return type == &other; }
};

// Each value is the exit code for that verdict.
enum class Verdict { kHealthy = 0, kDegraded = 1, kBlocked = 2, kUnknown = 3 };

// Whether `finding` reports an entry whose content could not be read.
bool IsContentUnknown(const Finding& finding);

class Findings {
 public:
  // Uses the severity of `type`. The returned reference is valid until the next call.
  Finding& AddFinding(const FindingType& type, std::string_view path, std::string message);

  // By descending severity, then by path, so the result is independent of the scan order.
  void Sort();

  const std::vector<Finding>& GetAll() const { return all_; }
  std::vector<Finding>& GetAll() { return all_; }
  void Append(const Findings& others) {
    all_.insert(all_.end(), others.all_.begin(), others.all_.end());
  }

  // Returns the first finding above kNotice in a database's storage files, or null.
  const Finding* FindStorageDamage() const;
  // Whether part of the store's content is unknown, which blocks planning and writing.
  bool HasUnknownContent() const;
  bool Has(Severity severity) const;
  bool Has(const FindingType& type) const;
  Verdict GetVerdict() const;

 private:
  std::vector<Finding> all_;
};

// Reports an entry whose content is unknown. FAULT_NONE means a symbolic link.
void AddUnreadableFinding(std::string_view path, Fault fault, std::string_view detail,
                          Findings& findings);

std::string_view ToString(Severity severity);
std::string_view ToString(Verdict verdict);

// Combines the verdicts of two stores.
Verdict GetWorseVerdict(Verdict a, Verdict b);

}  // namespace statefsck
