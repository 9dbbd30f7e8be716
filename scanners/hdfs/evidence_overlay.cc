#include "scanners/hdfs/evidence_overlay.h"

#include <mutex>
#include <set>

#include "formats/hadoop/checksum_file.h"
#include "formats/path.h"
#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/core/finding.h"
#include "scanners/hdfs/finding_types.h"

namespace statefsck::hdfs {
namespace {

// Returns the store root in `output` that shares the most paths with `copied`.
std::string FindStoreRoot(const ShellOutput& output, const std::set<std::string>& copied,
                          std::string_view root_name) {
  const std::string root_component = fmt::format("/{}/", root_name);
  std::map<std::string, size_t> shared_path_counts;
  for (const auto& [path, path_status] : output.paths) {
    const size_t position = (path + "/").rfind(root_component);
    if (position == std::string::npos) continue;
    const std::string root = path.substr(0, position + root_component.size() - 1);
    shared_path_counts[root] += copied.count(std::string(GetRelativePath(path, root)));
  }
  if (shared_path_counts.empty())
    throw Error("the saved fsck or ls output names nothing in an {}", root_name);
  std::string root = std::ranges::max_element(shared_path_counts, {}, [](const auto& item) {
                       return item.second;
                     })->first;
  if (!root.starts_with('/'))
    throw Error("the saved ls output has relative paths; list the store by its absolute path");
  return root;
}

struct BlockLossEvidence {
  std::string uncertainty;  // The reason that a block reported as missing may not be lost.
  bool assume_lost;
  bool copy_was_interrupted;
};

void SetFault(Node& node, Fault fault, const std::string& detail) {
  node.set_fault(fault);
  node.set_fault_detail(detail);
}

// Retains the copied data of a damaged file, because it may be salvageable.
Node ApplyHdfsStatus(Node node, const HdfsPathStatus& path_status,
                     const BlockLossEvidence& evidence) {
  const bool copied = node.type() != NODE_ABSENT;
  const Metadata& listed_metadata = path_status.metadata;
  node.set_type(path_status.directory ? NODE_DIRECTORY : NODE_FILE);
  *node.mutable_metadata() = listed_metadata;
  if (path_status.directory || node.fault() != FAULT_NONE) return node;
  if (path_status.open) {
    SetFault(node, FAULT_UNCLOSED, "Its writer never closed it");
  } else if (path_status.damaged) {
    SetFault(node, evidence.uncertainty.empty() ? FAULT_LOST : FAULT_UNREACHABLE,
             "fsck finds no good replica of its block" +
                 (evidence.uncertainty.empty() ? "" : ", but " + evidence.uncertainty));
  } else if (copied && listed_metadata.has_length() &&
             listed_metadata.length() != node.data().size()) {
    SetFault(node, FAULT_UNREACHABLE,
             fmt::format("The copy has {} of its {}", node.data().size(),
                         FormatCount(listed_metadata.length(), "byte")));
  } else if (!copied && listed_metadata.has_length() && listed_metadata.length() == 0) {
    node.set_data("");
  } else if (!copied && evidence.copy_was_interrupted) {
    SetFault(node, FAULT_UNREACHABLE, "The copy was interrupted before it reached this file");
  } else if (!copied) {
    SetFault(node, evidence.assume_lost ? FAULT_LOST : FAULT_UNREACHABLE,
             evidence.assume_lost ? "It could not be copied"
                                  : "The copy lacks it, and no fsck output says why");
  }
  return node;
}

}  // namespace

EvidenceOverlay::EvidenceOverlay(std::shared_ptr<const Source> copy, const ShellOutput& output,
                                 std::string_view root_name, bool assume_lost)
    : OverlaySource(*copy), copy_(std::move(copy)), safe_mode_(output.safe_mode) {
  std::set<std::string> copied;
  std::mutex copied_mutex;
  copy_->Walk("", [&](int /*worker*/, const Entry& entry) {
    const std::scoped_lock lock(copied_mutex);
    copied.emplace(entry.path);
  });
  const std::string root = FindStoreRoot(output, copied, root_name);
  root_ = root.substr(1);

  BlockLossEvidence evidence{.assume_lost = assume_lost};
  if (safe_mode_) {
    evidence.uncertainty = "the NameNode was in safe mode";
  } else if (!assume_lost && output.dead_datanodes != 0) {
    evidence.uncertainty = output.dead_datanodes
                               ? "a DataNode is dead"
                               : "no `hdfs dfsadmin -report` shows that every DataNode is up";
  }
  // Sidecars and partially copied files exist only in the local copy, not on HDFS.
  for (const std::string& path : copied) {
    Node node = copy_->ReadNode(path);
    if (path.ends_with(kCopyingSuffix) && !output.paths.contains(JoinPath(root, path))) {
      evidence.copy_was_interrupted = true;
      Set(path, Node());
    } else if (node.has_sidecar()) {
      if (VerifySidecar(node.data(), node.sidecar()) == Checksum::kFails) {
        SetFault(node, FAULT_UNREACHABLE, "The copy has been damaged since it was made");
      }
      node.clear_sidecar();
      Set(path, std::move(node));
    }
  }
  for (const auto& [absolute, path_status] : output.paths) {
    const std::string path(GetRelativePath(absolute, root));
    if (!IsWithin(absolute, root) || !IsContainedPath(path)) continue;
    for (std::string_view ancestor = GetParentPath(path); !Exists(ReadNode(ancestor));
         ancestor = GetParentPath(ancestor)) {
      Set(ancestor, ApplyHdfsStatus({}, {.directory = true}, evidence));
    }
    Set(path, ApplyHdfsStatus(ReadNode(path), path_status, evidence));
  }
}

void EvidenceOverlay::Inspect(Findings& findings) const {
  if (safe_mode_)
    findings.AddFinding(kHdfsSafeMode, "", "The saved report shows the NameNode in safe mode.");
}

}  // namespace statefsck::hdfs
