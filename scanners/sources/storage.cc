#include "scanners/sources/storage.h"

#include "scanners/sources/directory.h"

namespace statefsck {
namespace {

class Subtree : public Source {
 public:
  Subtree(const Storage& storage, std::string root)
      : base_(storage.entries),
        findings_(storage.findings),
        history_(storage.history),
        root_(std::move(root)) {
    if (storage.daemon_view) daemon_view_ = CreateSubtree({storage.daemon_view}, root_);
  }

  Backend GetBackend() const override { return base_->GetBackend(); }
  bool IsOnHdfs() const override { return base_->IsOnHdfs(); }

  void Walk(std::string_view root, const Visitor& visit) const override {
    base_->Walk(JoinPath(root_, root), MakeRelativeVisitor(visit));
  }

  void WalkWithMetadata(std::string_view root, const Visitor& visit) const override {
    base_->WalkWithMetadata(JoinPath(root_, root), MakeRelativeVisitor(visit));
  }

  bool HasHistory() const override { return history_ != nullptr; }

  void WalkRevisions(const RevisionVisitor& visit) const override {
    if (!history_) return;
    history_([&](Revision revision, const std::shared_ptr<const Blob>& file) {
      if (!IsWithin(revision.path, root_)) return;
      revision.path = GetRelativePath(revision.path, root_);
      visit(revision, file);
    });
  }

  Node ReadNode(std::string_view path) const override {
    return base_->ReadNode(JoinPath(root_, path));
  }

  ChildList ListChildren(std::string_view path) const override {
    return base_->ListChildren(JoinPath(root_, path));
  }

  std::string FormatPath(std::string_view path) const override {
    return base_->FormatPath(JoinPath(root_, path));
  }

  void Inspect(Findings& findings) const override { findings.Append(findings_); }
  const Source* GetDaemonView() const override { return daemon_view_.get(); }

 private:
  Visitor MakeRelativeVisitor(const Visitor& visit) const {
    if (root_.empty()) return visit;
    return [&](int worker, Entry entry) {
      entry.path = GetRelativePath(entry.path, root_);
      visit(worker, entry);
    };
  }

  std::shared_ptr<const Source> base_;
  std::shared_ptr<const Source> daemon_view_;
  Findings findings_;
  std::function<void(const RevisionVisitor&)> history_;
  std::string root_;
};

}  // namespace

SourceDirectory OpenLocalDirectory(const std::string& absolute) {
  // Only ZooKeeper has a required file, `myid`, in the parent directory.
  const bool from_parent = GetBaseName(absolute) == "version-2";
  return {std::make_shared<DirectorySource>(from_parent ? absolute + "/.." : absolute),
          from_parent ? "version-2" : "", absolute, absolute};
}

std::shared_ptr<const Source> CreateSubtree(const Storage& storage, const std::string& root) {
  return std::make_shared<Subtree>(storage, root);
}

}  // namespace statefsck
