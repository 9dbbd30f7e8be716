#include "tests/support/temporary_store.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>
#include <pwd.h>

#include <filesystem>
#include <mutex>

#include "formats/digest.h"
#include "formats/hadoop/checksum_file.h"
#include "repair/execution/local_copy.h"
#include "repair/targets/target.h"

namespace statefsck::test {

namespace {

bool IsSparkFixture(const std::string& fixture) { return fixture.starts_with("spark"); }

std::string GetFixtureDirectory(const std::string& fixture) {
  return GetProjectPath((IsSparkFixture(fixture) ? "fixtures/spark/" : "fixtures/yarn/") + fixture);
}

void WriteUnjournaled(const Store& store, const Changes& changes) {
  const std::unique_ptr<Target> target = LockTarget(store);
  target->Write({}, changes, target->Encode(store, changes, false));
}

}  // namespace

TemporaryStore::TemporaryStore(const std::string& fixture)
    : fixture_(fixture),
      location_(temporary_directory_ / "store"),
      manifest_(Json::parse(ReadFile(GetFixtureDirectory(fixture) + "/manifest.json"))) {
  CopyDirectory(GetFixtureDirectory(fixture), location_);
  backend_ = Open().source->GetBackend();
}

void TemporaryStore::CopyToServer(const TemporaryStore& original, const std::string& hosts) {
  static int count = 0;
  const Store source_store = original.Open();
  StoreAddress address;
  address.set_kind(StoreAddress::ZOOKEEPER_SERVER);
  address.set_location("zk://" + hosts);
  const Store server = OpenStore(address, {});
  const std::string parent = fmt::format("store-{}-{}", getpid(), ++count);
  std::map<std::string, Node> nodes = {{parent, source_store.source->Read("")}};
  std::mutex nodes_mutex;
  source_store.source->Walk("", [&](int /*worker*/, const Entry& entry) {
    const std::scoped_lock lock(nodes_mutex);
    nodes[JoinPath(JoinPath(parent, GetBaseName(source_store.address.root())), entry.path)] =
        ToNode(entry);
  });
  Changes changes;
  for (const auto& [path, node] : nodes) {
    statefsck::Change& change = *changes.Add();
    change.set_path(path);
    *change.mutable_after() = node;
  }
  WriteUnjournaled(server, changes);
  location_ = address.location() + "/" + parent;
}

void TemporaryStore::SetLocation(std::string location) {
  location_ = std::move(location);
  if (location_.starts_with("zk://")) backend_ = Backend::kZooKeeper;
  if (std::filesystem::exists(location_)) backend_ = Open().source->GetBackend();
}

void TemporaryStore::DropSidecars() const {
  for (const auto& [path, unused] : ReadDirectorySnapshot(location_)) {
    if (ParseSidecarName(GetBaseName(path))) std::filesystem::remove(JoinPath(location_, path));
  }
}

void TemporaryStore::DiscardHistory() const {
  if (backend_ == Backend::kFileSystem) return;
  const Store store = Open();
  const std::string rewritten_directory =
      WriteNewStore(store, {}, *store.source, temporary_directory_ / "fresh", {});
  std::filesystem::remove_all(GetFilePath(""));
  std::filesystem::rename(rewritten_directory, GetFilePath(""));
}

Store TemporaryStore::Open() const {
  ConnectionOptions connection_options;
  connection_options.hdfs.set_user(getpwuid(geteuid())->pw_name);
  return FindStores({&location_, 1}, connection_options).at(0);
}

std::string TemporaryStore::GetFilePath(std::string_view path) const {
  const StoreKind& kind = GetStoreKind(IsSparkFixture(fixture_) ? StoreAddress::SPARK_MASTER
                                                                : StoreAddress::RESOURCE_MANAGER);
  return JoinPath(JoinPath(location_, GetRootDirectoryName(kind, backend_)), path);
}

std::string TemporaryStore::GetAppId(std::string_view scenario) const {
  for (const Json& app : manifest_.at("apps")) {
    if (app.at("scenario") == scenario) return app.at("id");
  }
  throw Error("no scenario {}", scenario);
}

std::string TemporaryStore::App(std::string_view scenario) const {
  const auto canonical_paths = yarn::GetLayout(backend_).GetCanonicalPaths(
      {.kind = yarn::Kind::kApp, .app = *yarn::ParseAppId(GetAppId(scenario))});
  // The split fixture uses split index 2 for apps and 1 for tokens.
  return fixture_.ends_with("-split") ? canonical_paths.at(2) : canonical_paths.back();
}

std::string TemporaryStore::Attempt(std::string_view scenario, int number) const {
  return JoinPath(yarn::GetLayout(backend_).GetAttemptsParent(App(scenario)),
                  ToString(yarn::AttemptId{*yarn::ParseAppId(GetAppId(scenario)), number}));
}

std::string TemporaryStore::GetCanonicalPath(yarn::Kind kind, int number) const {
  const auto canonical_paths =
      yarn::GetLayout(backend_).GetCanonicalPaths({.kind = kind, .number = number});
  return fixture_.ends_with("-split") && kind == yarn::Kind::kToken ? canonical_paths.at(3)
                                                                    : canonical_paths.back();
}

std::string TemporaryStore::FindReservationPath() const {
  return Run("list", {"--kind", "reservation", "--format", "json"})
      .ParseJson()
      .at("records")
      .at(0)
      .at("path");
}

bool TemporaryStore::Has(const std::string& path) const {
  return Open().source->Read(path).type() != NODE_ABSENT;
}

std::string TemporaryStore::Read(const std::string& path) const {
  const Node node = Open().source->Read(path);
  if (!node.has_data()) throw Error("{} has no data", path);
  return node.data();
}

void TemporaryStore::CommitEdit(const std::function<void(PlanBuilder&)>& edit) const {
  const Store store = Open();
  PlanBuilder plan_builder(*store.source);
  edit(plan_builder);
  statefsck::Plan plan;
  plan_builder.MoveStepsTo(plan);
  WriteUnjournaled(store, MakeChanges(plan, *store.source));
}

void TemporaryStore::SetNode(const std::string& path, NodeType type) const {
  const Store store = Open();
  Node node;
  node.set_type(type);
  Changes changes;
  *changes.Add() = MakeChange(*store.source, path, node);
  WriteUnjournaled(store, changes);
}

void TemporaryStore::Write(const std::string& path, std::optional<std::string> bytes) const {
  if (!bytes) return SetNode(path, NODE_ZNODE);
  if (backend_ == Backend::kFileSystem) return WriteFile(GetFilePath(path), *bytes);
  ReplaceEntry(path, *bytes);
}

void TemporaryStore::Remove(const std::string& path) const {
  if (backend_ != Backend::kFileSystem) return DeleteEntry(path);
  std::filesystem::remove_all(GetFilePath(path));
}

void TemporaryStore::ReplaceEntry(const std::string& path, const std::string& bytes) const {
  CommitEdit([&](PlanBuilder& plan_builder) { plan_builder.Put(path, bytes, false, {}); });
}

void TemporaryStore::DeleteEntry(const std::string& path) const {
  // PlanBuilder would also remove the keys below `path`.
  if (backend_ == Backend::kLevelDb) return SetNode(path, NODE_ABSENT);
  CommitEdit([&](PlanBuilder& plan_builder) { plan_builder.Remove(path, {}); });
}

void TemporaryStore::SetAcl(const std::string& path, const std::string& acl) const {
  Metadata metadata;
  metadata.set_znode_acl(acl);
  CommitEdit([&](PlanBuilder& plan_builder) { plan_builder.SetMetadata(path, metadata, {}); });
}

std::string TemporaryStore::ReadTruncatedAfterField(const std::string& path, int number) const {
  using google::protobuf::internal::WireFormatLite;
  const std::string bytes = Read(path);
  google::protobuf::io::CodedInputStream in(reinterpret_cast<const uint8_t*>(bytes.data()),
                                            static_cast<int>(bytes.size()));
  int end = 0;
  for (uint32_t tag = in.ReadTag(); tag != 0 && WireFormatLite::GetTagFieldNumber(tag) <= number &&
                                    WireFormatLite::SkipField(&in, tag);
       tag = in.ReadTag()) {
    end = in.CurrentPosition();
  }
  return bytes.substr(0, end);
}

Result TemporaryStore::Run(const std::string& command, const ArgumentList& options) const {
  return RunStatefsck(ArgumentList{command, location_} + options);
}

Json TemporaryStore::RunJsonReport(const std::string& command, const ArgumentList& options) const {
  const Result result = Run(command, options + ArgumentList{"--format", "json"});
  if (result.out.empty() || result.ParseJson().at("stores").at(0).contains("error"))
    throw Error("{}", result.err);
  return result.ParseJson().at("stores").at(0);
}

void TemporaryStore::ApplyRepair(const ArgumentList& options) const {
  const Result result = Run("repair", GetApplyOptions() + options);
  if (result.exit_code != 0)
    throw Error("repair exited {}:\n{}{}", result.exit_code, result.out, result.err);
}

Json TemporaryStore::FindListedApp(std::string_view scenario) const {
  const Json list = Run("list", {"--format", "json"}).ParseJson();
  for (const Json& row : list.at("records")) {
    if (row.at("id") == GetAppId(scenario)) return row;
  }
  return nullptr;
}

DirectorySnapshot TemporaryStore::TakeSnapshot() const {
  if (location_.find("://") == std::string::npos) return ReadDirectorySnapshot(location_);
  DirectorySnapshot snapshot;
  Open().source->Walk("", [&](int /*worker*/, const Entry& entry) {
    const Node node = ToNode({.type = entry.type, .data = entry.data, .acl = entry.acl});
    snapshot[std::string(entry.path)] = EncodeHex(ComputeSha256(node.SerializeAsString()));
  });
  return snapshot;
}

ArgumentList ListFindings(const Json& report) {
  ArgumentList findings;
  for (const Json& finding : report.at("findings")) {
    findings.push_back(finding.at("severity").get<std::string>() + " " +
                       finding.at("id").get<std::string>());
  }
  return findings;
}

}  // namespace statefsck::test
