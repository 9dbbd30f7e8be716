#pragma once

#include <string>

#include "scanners/config/hadoop_properties.h"

namespace statefsck {

// Converts an "hdfs://" location, or a "webhdfs://" location with a name service, to a WebHDFS URL
// that lists the HTTP address of every NameNode. Returns any other `location` unchanged.
std::string ResolveNameNodes(const std::string& location, const Properties& site);

}  // namespace statefsck
