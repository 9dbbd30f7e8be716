#pragma once

#include "scanners/discovery/store.h"

// Probes for a running daemon, from which each WriteGuard is built.
namespace statefsck {

// Whether a server listens at `url` and does not answer HTTP 404 for `resource`. The error is the
// reason why that cannot be determined.
std::expected<bool, std::string> ProbeWebServer(const std::string& url, std::string_view resource);

// The paths of the children of `parent` on the live ZooKeeper of `store`. A denied listing is an
// inconclusive check.
std::vector<std::string> ListElectionNodes(const Store& store, const std::string& parent);

// Throws a WriteRefusedError if a child of `election` is a Curator latch or the lock of Hadoop's
// ActiveStandbyElector.
void RequireNoElectionMember(const Store& store, const std::string& election);

// For a check for a running `daemon` that failed with `cause`. Refuses unless --assume-stopped.
void RefuseInconclusiveCheck(const ConnectionOptions& access, std::string_view daemon,
                             std::string_view cause);

}  // namespace statefsck
