#pragma once

#include "tests/support/temporary_store.h"

namespace statefsck::test {

// A fixture written by a real Master, with record lookup by kind.
class SparkStore : public TemporaryStore {
 public:
  explicit SparkStore(const std::string& fixture = "spark-3.5-filesystem")
      : TemporaryStore(fixture) {}

  // Return the path of the first record of `kind`, or of the record called `name`.
  std::string Record(std::string_view kind) const;
  std::string GetRecordPathByName(std::string_view name) const;
};

// One way to corrupt the record at `path`.
struct SparkCorruptionKind {
  std::string name;
  std::function<void(const SparkStore&, const std::string& path)> inject;
  bool destroys_record = true;  // No intact copy of the record is left in the store.
};
const std::vector<SparkCorruptionKind>& ListSparkCorruptionKinds();

// Returns `bytes` with the first occurrence of `from` replaced by `to`.
std::string ReplaceFirst(std::string bytes, std::string_view from, std::string_view to);

}  // namespace statefsck::test
