#pragma once

#include <nlohmann/json_fwd.hpp>

#include "repair/targets/remote_lock.h"
#include "repair/targets/target.h"

namespace statefsck {

// A store on HDFS. No file is deleted or overwritten: each version has a path in a quarantine
// directory beside the store, and is renamed in and out. So undo also works for unreadable files.
class HdfsTarget : public Target {
 public:
  explicit HdfsTarget(const Store& store);

  void Write(const Journal& journal, const Changes& changes,
             const DirectoryChangeList& directories) override;
  void Rename(const std::string& from, const std::string& to) const;

 private:
  void WriteChangeBatch(const Changes& changes, const ChangeBatch& batch,
                        const std::string& quarantine) const;
  void WriteChange(const Change& change, const std::string& quarantine) const;
  void Stage(const std::string& slot, const Node& node, const std::string& template_path) const;
  nlohmann::json ReadAttributeList(const std::string& path, const char* query,
                                   const char* json_pointer) const;
  void CopyAttributes(const std::string& from, const std::string& to, uint32_t mode) const;
  void SetOwner(const std::string& path, const Metadata& owner) const;
  // Throws if the file status cannot be read.
  Node ReadStatus(const std::string& path) const;

  std::shared_ptr<hdfs::Client> client_;
  std::string root_;
  std::string version_path_;
  RemoteLock remote_lock_;
};

// A new path for one run's quarantine, beside the store at `root`.
std::string MakeQuarantinePath(std::string_view root);

// Returns the warning about lost blocks in `quarantine`, and the command that purges it.
std::string FormatPurgeAdvice(const std::string& quarantine);

}  // namespace statefsck
