#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "formats/node.pb.h"

namespace statefsck::hdfs {

// The suffix of the temporary file that the HDFS shell writes during a copy.
inline constexpr std::string_view kCopyingSuffix = "._COPYING_";

// The status of one HDFS path, according to saved shell output.
struct HdfsPathStatus {
  bool directory = false;
  bool damaged = false;  // fsck found a block without a valid replica.
  bool open = false;
  Metadata metadata;  // Only the fields present in the output are set.
};

// The parsed output of `hdfs fsck`, `hdfs dfs -ls -R` and `hdfs dfsadmin -report`.
struct ShellOutput {
  // Parses the recognized lines of `text` and returns whether there were any. Other lines, such as
  // prompts and warnings, are ignored.
  bool Add(std::string_view text);

  std::map<std::string, HdfsPathStatus, std::less<>> paths;  // Absolute, without scheme or host.
  std::optional<int> dead_datanodes;                         // Unset without a dfsadmin report.
  bool safe_mode = false;
};

}  // namespace statefsck::hdfs
