#pragma once

#include "scanners/core/finding.h"
#include "scanners/core/source.h"
#include "scanners/hdfs/listing.h"

namespace statefsck::hdfs {

// A live HDFS cluster, with paths relative to its root. Walk() caches its subtree, because reading
// a lost block can take 30 s to fail. Paths outside that subtree are not cached.
class HdfsSource : public Source {
 public:
  HdfsSource(std::shared_ptr<Client> client, bool quick)
      : client_(std::move(client)), quick_(quick) {}

  Backend GetBackend() const override { return Backend::kFileSystem; }
  bool IsOnHdfs() const override { return true; }
  void Walk(std::string_view root, const Visitor& visit) const override;
  Node ReadNode(std::string_view path) const override;
  ChildList ListChildren(std::string_view path) const override;
  std::vector<ChildList> ListEach(std::span<const std::string> paths) const override;
  std::string FormatPath(std::string_view path) const override { return "/" + std::string(path); }

  // Returns the findings about the cluster state and the read mode.
  Findings InspectCluster() const;

  // Returns the paths of the directory `path` in HDFS snapshots, newest first.
  std::vector<std::string> FindSnapshots(std::string_view path) const;

  const std::shared_ptr<Client>& GetClient() const { return client_; }

 private:
  bool IsCached(std::string_view path) const;

  std::shared_ptr<Client> client_;
  bool quick_;
  mutable std::optional<std::string> cached_root_;
  mutable Nodes cached_nodes_;
};

}  // namespace statefsck::hdfs
