#pragma once

#include <optional>
#include <string>

#include "repair/core/plan_builder.h"
#include "scanners/discovery/store.h"
#include "scanners/yarn/layout.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace statefsck::test {

// A private copy of a fixture, for injecting corruption and running statefsck. Paths are relative
// to the store root; apps are identified by their scenario in the fixture's manifest.
class TemporaryStore {
 public:
  explicit TemporaryStore(const std::string& fixture = "hadoop-3.5-filesystem");

  // Copies `original` to a new path on the ZooKeeper at `hosts`, and makes that the location.
  void CopyToServer(const TemporaryStore& original, const std::string& hosts);
  // Makes this object refer to the store at `location`.
  void SetLocation(std::string location);
  void DropSidecars() const;
  // Removes previous record versions from the data files, as a compaction or a purge does.
  void DiscardHistory() const;

  const std::string& GetFixture() const { return fixture_; }
  const std::string& GetLocation() const { return location_; }
  const TemporaryDirectory& GetTemporaryDirectory() const { return temporary_directory_; }
  Store Open() const;
  Backend GetBackend() const { return backend_; }
  // Returns the local path of `path` in the store root or the database directory.
  std::string GetFilePath(std::string_view path) const;

  const Json& GetManifest() const { return manifest_; }
  std::string GetAppId(std::string_view scenario) const;
  std::string App(std::string_view scenario) const;
  std::string Attempt(std::string_view scenario, int number) const;
  std::string GetCanonicalPath(yarn::Kind kind, int number = 0) const;
  std::string FindReservationPath() const;

  bool Has(const std::string& path) const;
  std::string Read(const std::string& path) const;
  // These simulate corruption: the sidecar is not updated. nullopt writes null znode data.
  void Write(const std::string& path, std::optional<std::string> bytes) const;
  void Remove(const std::string& path) const;
  // These also update the sidecar, as the RM does.
  void ReplaceEntry(const std::string& path, const std::string& bytes) const;
  void DeleteEntry(const std::string& path) const;
  void SetAcl(const std::string& path, const std::string& acl) const;

  template <typename Message>
  Message DecodeMessage(const std::string& path) const {
    Message message;
    if (!message.ParseFromString(Read(path))) throw Error("{} does not parse", path);
    return message;
  }

  template <typename Message, typename Edit>
  void Change(const std::string& path, Edit edit) const {
    auto message = DecodeMessage<Message>(path);
    edit(message);
    ReplaceEntry(path, message.SerializePartialAsString());
  }

  // Returns the record truncated after its last top-level field numbered at most `number`.
  std::string ReadTruncatedAfterField(const std::string& path, int number) const;

  Result Run(const std::string& command, const ArgumentList& options = {}) const;
  // Returns the store's object in the JSON report.
  Json RunJsonReport(const std::string& command, const ArgumentList& options = {}) const;
  Json RunCheck(const ArgumentList& options = {}) const { return RunJsonReport("check", options); }
  Json Plan(const ArgumentList& options = {}) const {
    return RunJsonReport("repair", options).at("plan");
  }
  // Returns the options that apply a plan with the journal that Undo() uses.
  ArgumentList GetApplyOptions() const {
    return {"--apply", "--yes", "--journal", temporary_directory_ / "journal"};
  }
  // Throws unless `repair` exits 0 (healthy).
  void ApplyRepair(const ArgumentList& options = {}) const;
  Result Undo() const { return RunStatefsck({"undo", temporary_directory_ / "journal", "--yes"}); }
  // Returns the app's row in the output of `list`, or null if it is not listed.
  Json FindListedApp(std::string_view scenario) const;

  DirectorySnapshot TakeSnapshot() const;

 private:
  void CommitEdit(const std::function<void(PlanBuilder&)>& edit) const;
  // Sets the node at `path` to `type` with no data. Its children are unchanged.
  void SetNode(const std::string& path, NodeType type) const;

  std::string fixture_;
  TemporaryDirectory temporary_directory_;
  std::string location_;
  Json manifest_;
  Backend backend_;
};

// Returns each finding of `report` as "severity id".
ArgumentList ListFindings(const Json& report);

}  // namespace statefsck::test
