// The copy is built and checked in memory, then written, then read back and compared.
#include <map>

#include "formats/text.h"
#include "formats/zookeeper/acl.h"
#include "repair/core/error.h"
#include "repair/core/masked_acl.h"
#include "repair/execution/local_copy.h"
#include "repair/execution/remote_copy.h"
#include "scanners/io/file.h"
#include "src/commands/commands.h"
#include "src/commands/confirmation.h"
#include "src/registry/registry.h"

namespace statefsck {
namespace {

// A URL scheme implies the backend, and so does a daemon's root directory name.
Backend ChooseBackend(const std::string& destination, const Store& source,
                      const CopyArguments& options) {
  std::optional<Backend> implied;
  if (destination.find("://") != std::string::npos)
    implied = destination.starts_with("zk://") ? Backend::kZooKeeper : Backend::kFileSystem;
  const StoreKind& kind = source.GetKind();
  const std::string_view name = GetBaseName(destination);
  std::optional<Backend> requested;
  for (const Backend backend : {Backend::kFileSystem, Backend::kZooKeeper, Backend::kLevelDb}) {
    if (!implied && !name.empty() && name != kind.default_directory &&
        name == GetRootDirectoryName(kind, backend))
      implied = backend;
    if (options.backend == ToString(backend)) requested = backend;
  }
  if (requested && implied && requested != implied)
    throw Error("{} is for a {} store, not for --backend {}", destination, GetDisplayName(*implied),
                options.backend);
  return requested.value_or(implied.value_or(source.source->GetBackend()));
}

std::map<const FindingType*, size_t> CountDamage(const Findings& findings) {
  std::map<const FindingType*, size_t> counts;
  for (const Finding& finding : findings.GetAll()) {
    if (finding.severity != Severity::kNotice) ++counts[finding.type];
  }
  return counts;
}

// A copy must neither add findings to those of its source nor hide any.
void RequireSameFindings(const Findings& source, const Findings& copy, const std::string& repair) {
  auto before = CountDamage(source);
  auto after = CountDamage(copy);
  for (const Finding& finding : source.GetAll()) {
    if (finding.severity == Severity::kNotice || finding.type->is_location_specific ||
        after[finding.type] >= before[finding.type])
      continue;
    throw WriteRefusedError(
        "a copy would hide damage that the source shows, such as {} [{}]. Repair it into a new "
        "store first: {}",
        finding.path, finding.type->id, repair);
  }
  for (const Finding& finding : copy.GetAll()) {
    if (finding.severity == Severity::kNotice || finding.type->is_content_known ||
        after[finding.type] <= before[finding.type])
      continue;
    throw WriteRefusedError("the copy would be {}, with {} [{}]: {}", ToString(copy.GetVerdict()),
                            finding.path, finding.type->id, finding.message);
  }
}

// The encoded ACL for znodes that have none in `source`. Empty if none was requested.
std::string GetRequestedAcl(const CopyArguments& options, const CommandContext& context,
                            const Store& source) {
  if (options.zookeeper_acl.empty()) {
    const Configuration* configuration = context.FindConfiguration(source);
    return configuration != nullptr ? configuration->GetZnodeAcl() : "";
  }
  const auto entries = zookeeper::ParseAclEntries(options.zookeeper_acl);
  if (!entries) throw Error("--zk-acl takes SCHEME:ID:PERMISSIONS, such as world:anyone:cdrwa");
  return zookeeper::EncodeAcl(*entries);
}

Store WriteCopy(const Store& source, const MemorySource& content, const Store& copy,
                const std::string& destination, bool is_world_readable,
                const CommandContext& context) {
  const bool on_zookeeper = content.GetBackend() == Backend::kZooKeeper;
  const StoreKind& kind = source.GetKind();
  const bool keeps_path = on_zookeeper && source.source->GetBackend() == Backend::kZooKeeper &&
                          !source.address.root().empty();
  const std::string default_root =
      keeps_path ? source.address.root()
                 : JoinPath(kind.default_remote_path,
                            on_zookeeper ? kind.zookeeper_root : kind.filesystem_root);
  if (destination.find("://") == std::string::npos) {
    Store prototype = copy;
    prototype.address.set_root(default_root);
    RequireOutside(source, destination, "the copy");
    const std::string directory =
        WriteNewStore(prototype, {}, content, destination,
                      ComputeCopyAccess(source, content.GetBackend(), destination));
    return FindStores({&directory, 1}, {.expected_kind = &kind}).front();
  }
  ConnectionOptions access = context.GetConnectionOptions();
  access.at.reset();
  const Store remote_store = OpenDestination(destination, kind, default_root, access);
  const LivenessEndpoints endpoints = context.GetDestinationEndpoints(remote_store);
  CreateWriteGuard(remote_store, endpoints)->RequireDaemonStopped(remote_store);
  if (remote_store.hdfs) {
    CopyToHdfs(remote_store, content, FindOwnerName(source), source.hdfs != nullptr);
  } else {
    CopyToZooKeeper(remote_store, content, is_world_readable);
  }
  return OpenStore(remote_store.address, access);
}

}  // namespace

int RunCopy(const CopyArguments& options) {
  const CommandContext context(options);
  const std::string destination = ToLocalPath(context.ResolveLocation(options.destination));
  RequireKnownScheme(destination);
  Store source = context.OpenSelectedStore();
  const Backend backend = ChooseBackend(destination, source, options);
  const bool is_world_readable = destination.starts_with("zk://") && IsWorldReadable(source);
  source.source = CacheSource(source.source, backend == source.source->GetBackend()
                                                 ? CacheMode::kContentAndMetadata
                                                 : CacheMode::kContent);
  const std::unique_ptr<Driver> driver = CreateDriver(context, source);
  const Findings findings = driver->CheckState().findings;
  if (findings.HasUnknownContent())
    throw WriteRefusedError("part of {} could not be read; `statefsck check` says which",
                            source.location);
  const std::string repair = context.FormatCommandLine("repair", source) + " --output DEST";
  // The effect of a corrupt record depends on the backend, so a conversion allows none.
  if (backend != source.source->GetBackend()) RequireSameFindings(findings, {}, repair);

  const auto content = std::make_shared<MemorySource>(backend);
  if (backend == Backend::kZooKeeper)
    content->SetDefaultAcl(GetRequestedAcl(options, context, source));
  driver->CopyTo(*content, destination.find("://") == std::string::npos);
  content->Finalize();
  for (const Entry* entry : content->GetEntries()) RequireUnmaskedAcl(entry->path, entry->acl);
  Store copy{.location = destination, .source = content};
  copy.address.set_daemon(source.address.daemon());
  RequireSameFindings(findings, CreateDriver(context, copy)->CheckState().findings, repair);

  const Store written = WriteCopy(source, *content, copy, destination, is_world_readable, context);
  const RecordDigestSet expected = driver->ComputeRecordDigests(*content);
  const RecordDigestSet found = driver->ComputeRecordDigests(*written.source);
  RequireComplete(found.first_unreadable_path);
  if (const auto differing = FindDifferingRecords(expected, found); !differing.empty())
    throw Error("{} does not read back as it was written: {} not the same", written.location,
                FormatCount(differing.size(), "record"));
  StoreReport report = CreateDriver(context, written)->CheckState();
  ReportUnfinishedRun(source, "", context, report.findings);
  MakeVerdictReporter(options)->PrintStores({&report, 1});
  return 0;
}

}  // namespace statefsck
