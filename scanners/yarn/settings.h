#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/yarn/daemon_log.h"
#include "formats/yarn/release.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/jute.h"
#include "scanners/yarn/queues.h"

namespace statefsck::yarn {

// The settings of the target ResourceManager. The defaults are Hadoop's.
struct Settings {
  std::optional<Release> release;
  int64_t now = 0;
  int64_t epoch_base = 0;
  int64_t epoch_range = 0;  // Epochs wrap after this many; 0 for never.
  bool work_preserving = true;
  int max_attempts = 2;
  std::optional<int64_t> max_finished_apps;
  bool recovery_enabled = true;
  std::optional<Queues> queues;                        // If unset, queues are not checked.
  std::optional<std::vector<std::string>> digest_ids;  // The RM's ZooKeeper digest ids, if known.
  std::vector<zookeeper::AclEntry> configured_acl_entries;  // From the RM's znode ACL settings.
  bool server_masks_acls = false;     // The store is read from a running ZooKeeper.
  std::optional<int64_t> max_buffer;  // The RM's jute.maxbuffer.
  DaemonLog log;

  int64_t GetReplyLimit() const { return max_buffer.value_or(zookeeper::kDefaultMaxBuffer); }
};

}  // namespace statefsck::yarn
