#pragma once

#include "formats/hdfs/shell_output.h"
#include "scanners/sources/overlay.h"

namespace statefsck::hdfs {

// Reconstructs the HDFS store from a `hdfs dfs -get` copy and saved shell output. The copy alone is
// insufficient: it silently omits every unreadable file.
class EvidenceOverlay : public OverlaySource {
 public:
  // Throws if `output` describes no store, or a different one.
  EvidenceOverlay(std::shared_ptr<const Source> copy, const ShellOutput& output,
                  std::string_view root_name, bool assume_lost);

  bool IsOnHdfs() const override { return true; }
  void Inspect(Findings& findings) const override;

  // Returns the store root on HDFS, without the leading slash.
  const std::string& GetRoot() const { return root_; }

 private:
  std::shared_ptr<const Source> copy_;
  std::string root_;
  bool safe_mode_;
};

}  // namespace statefsck::hdfs
