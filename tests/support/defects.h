#pragma once

#include <functional>
#include <ostream>
#include <string>
#include <vector>

#include "tests/support/temporary_store.h"

namespace statefsck::test {

// A fixture with one named defect. The quick suite checks statefsck's finding and repair for each;
// the conformance suite checks them against a real ResourceManager.
struct Defect {
  std::string name;
  std::string fixture;
  std::string finding;  // "severity id".
  std::string loss;     // Loss grade of the repair; "" if none is needed or possible.
  std::function<void(const TemporaryStore&)> inject;
  std::map<std::string, std::string> settings;  // Non-default Hadoop settings.
  bool daemon_may_start = false;                // The real daemon may start despite this blocker.

  // Injects the defect. Returns the statefsck options that load `settings`.
  ArgumentList InjectInto(const TemporaryStore& store) const;
};

inline void PrintTo(const Defect& defect, std::ostream* out) { *out << defect.name; }

inline const std::string kFiles = "hadoop-3.5-filesystem";
inline const std::string kOldFiles = "hadoop-2.7-filesystem";
inline const std::string kLevelDb = "hadoop-3.5-leveldb";
inline const std::string kZooKeeper = "hadoop-3.5-zookeeper";
inline const std::string kSplitZooKeeper = "hadoop-3.5-zookeeper-split";

std::vector<Defect> ListStoreDefects();
std::vector<Defect> ListAppDefects();
std::vector<Defect> ListSecretDefects();
std::vector<Defect> ListStorageDefects();
std::vector<Defect> ListAllDefects();

}  // namespace statefsck::test
