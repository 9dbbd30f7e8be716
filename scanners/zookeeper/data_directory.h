#pragma once

#include <optional>
#include <string>
#include <vector>

#include "scanners/sources/storage.h"
#include "scanners/zookeeper/tree_source.h"

namespace statefsck::zookeeper {

inline constexpr std::string_view kCurrentEpochFile = "currentEpoch";
inline constexpr std::string_view kAcceptedEpochFile = "acceptedEpoch";

// A snapshot or a log, and the zxid in its name.
struct NumberedFile {
  int64_t zxid;
  std::string name;
  auto operator<=>(const NumberedFile&) const = default;
};

// Returns the `children` named "PREFIX.HEX", with an optional suffix, sorted by ascending zxid.
std::vector<NumberedFile> ListNumberedFiles(const std::vector<Child>& children,
                                            std::string_view prefix);

// One server's "version-2" directories. They are equal unless dataLogDir is set.
struct DataDirectory {
  SourceDirectory snapshots;
  SourceDirectory logs;

  bool IsEnsembleMember() const;
  std::optional<int64_t> ReadMemberId() const;
};

// The state loaded from one server's files.
struct MemberState {
  DataDirectory directory;
  std::shared_ptr<const TreeSource> salvaged;
  // Set only if the server would load less than `salvaged`.
  std::shared_ptr<const TreeSource> served_tree;
  Findings findings;
  int64_t current_epoch = 0;
  int64_t accepted_epoch = 0;
};

// Loads the newest intact snapshot and replays the logs over it, as the server does.
MemberState LoadMember(const DataDirectory& directory);

// Text exports print null data like empty data. Returns whether empty data at `path` stands for
// null.
using IsNullWhenEmpty = bool (*)(std::string_view path);

// Loads a single uncompressed snapshot or export. Returns nullopt if `file` is neither.
std::optional<MemberState> LoadSavedTree(const std::shared_ptr<const Blob>& file,
                                         const std::string& path,
                                         IsNullWhenEmpty is_null_when_empty);

}  // namespace statefsck::zookeeper
