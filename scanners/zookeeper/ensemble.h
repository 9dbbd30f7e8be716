#pragma once

#include "scanners/zookeeper/data_directory.h"

namespace statefsck::zookeeper {

// The members whose directories were given, or the single tree of a snapshot or export.
struct Ensemble {
  std::vector<MemberState> servers;  // The authoritative member is first.

  const TreeSource& GetLeader() const { return *servers.front().salvaged; }
  bool IsReplicated() const { return servers.front().directory.IsEnsembleMember(); }

  // Returns the reason that `servers` is incomplete, or nullopt if it may be complete.
  std::optional<std::string> DescribeMissingMembers() const;

  // Returns the leader's tree, with the findings of all members.
  Storage ToStorage() const;
};

Ensemble LoadEnsemble(std::span<const DataDirectory> directories);

}  // namespace statefsck::zookeeper
