#pragma once

#include <optional>
#include <string>

#include "scanners/config/hadoop_properties.h"
#include "scanners/yarn/queues.h"

namespace statefsck {

// Returns the queues of the scheduler that `site` selects; nullopt if no local file defines them.
std::optional<yarn::Queues> ReadQueues(const std::string& directory, Properties site);

}  // namespace statefsck
