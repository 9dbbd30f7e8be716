#include "repair/targets/hdfs_target.h"

#include <fmt/chrono.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

#include "formats/digest.h"
#include "formats/text.h"
#include "repair/core/plan.h"

namespace statefsck {
namespace {

// Without `renameoptions`, a failed rename returns only "false", and a rename onto a directory
// moves the source into it.
hdfs::Request MakeRenameRequest(const std::string& from, const std::string& to) {
  return {from, "op=RENAME&renameoptions=NONE&destination=/" + hdfs::EscapeUrl(to), "PUT"};
}

hdfs::Request MakeDeleteRequest(const std::string& directory) {
  return {directory, "op=DELETE&recursive=false", "DELETE"};
}

bool HasSucceeded(const hdfs::Reply& reply) {
  return reply.IsOk() && reply.body.find("false") == std::string::npos;
}

std::string GetQuarantinePath(const std::string& quarantine, const std::string& path,
                              const Node& node) {
  return JoinPath(quarantine,
                  EncodeHex(ComputeSha256(path + ComputeNodeFingerprint(node))).substr(0, 16) +
                      "-" + TruncateUtf8(GetBaseName(path), 200));
}

}  // namespace

HdfsTarget::HdfsTarget(const Store& store)
    : client_(store.hdfs->GetClient()),
      root_(store.address.root()),
      version_path_(JoinPath(root_, store.GetKind().version_path)),
      remote_lock_(
          hdfs::HdfsSource(client_, false), root_,
          [this](const std::string& path) {
            return client_->Require({path, "op=MKDIRS", "PUT"}, "create").IsOk();
          },
          [this](const std::string& path) { client_->Require(MakeDeleteRequest(path), "remove"); },
          "If that run has ended, remove it with `hdfs dfs -rmdir`") {}

std::string MakeQuarantinePath(std::string_view root) {
  return JoinPath(GetParentPath(root), fmt::format("statefsck-quarantine-{:%Y%m%dT%H%M%S}-{}",
                                                   fmt::gmtime(std::time(nullptr)), getpid()));
}

std::string FormatPurgeAdvice(const std::string& quarantine) {
  return fmt::format(
      "What was replaced or removed is in a quarantine. Lost blocks there still count as missing, "
      "and can hold the NameNode in safe mode at its next restart. Once you will not undo, purge "
      "them: hdfs dfs -rm -r -skipTrash {}",
      QuoteShellArgument("/" + quarantine));
}

Node HdfsTarget::ReadStatus(const std::string& path) const {
  Node node = hdfs::ReadFileStatus(*client_, path);
  if (node.fault() != FAULT_NONE) throw Error("cannot examine /{}: {}", path, node.fault_detail());
  return node;
}

void HdfsTarget::Rename(const std::string& from, const std::string& to) const {
  if (!HasSucceeded(client_->Require(MakeRenameRequest(from, to), "move")))
    throw Error("cannot move /{} to /{}", from, to);
}

void HdfsTarget::SetOwner(const std::string& path, const Metadata& owner) const {
  const Metadata actual = ReadStatus(path).metadata();
  if (actual.owner() == owner.owner() && actual.group() == owner.group()) return;
  client_->Require({path,
                    fmt::format("op=SETOWNER&owner={}&group={}", hdfs::EscapeUrl(owner.owner()),
                                hdfs::EscapeUrl(owner.group())),
                    "PUT"},
                   "keep the owner of");
}

// Returns the array at `json_pointer` in the response; empty if the cluster has the feature
// disabled.
nlohmann::json HdfsTarget::ReadAttributeList(const std::string& path, const char* query,
                                             const char* json_pointer) const {
  const hdfs::Reply reply = client_->SendRequest({path, query});
  if (!reply.IsOk() && reply.cause.contains("has been disabled")) return nlohmann::json::array();
  const auto response = nlohmann::json::parse(reply.body, nullptr, false);
  const nlohmann::json::json_pointer pointer(json_pointer);
  if (!reply.IsOk() || !response.contains(pointer)) {
    throw Error("cannot read the ACL or extended attributes of /{}: {}", path,
                reply.IsOk() ? "the response is not WebHDFS" : reply.cause);
  }
  return response[pointer];
}

void HdfsTarget::CopyAttributes(const std::string& from, const std::string& to,
                                uint32_t mode) const {
  const auto read_acl = [&](const std::string& path) {
    return ReadAttributeList(path, "op=GETACLSTATUS", "/AclStatus/entries")
        .get<std::vector<std::string>>();
  };
  const std::vector<std::string> entries = read_acl(from);
  // `to` may have inherited a default ACL that `from` does not have.
  if (const std::vector<std::string> inherited = read_acl(to); inherited != entries) {
    const auto put = [&](const std::string& query) {
      client_->Require({to, query, "PUT"}, "keep the ACL of");
    };
    if (!inherited.empty()) put("op=REMOVEACL");
    if (!entries.empty())
      put("op=MODIFYACLENTRIES&aclspec=" +
          hdfs::EscapeUrl(fmt::format("{}", fmt::join(entries, ","))));
    // The group bits are the ACL's mask, which each of those requests recalculates.
    put(fmt::format("op=SETPERMISSION&permission={:o}", mode));
  }
  for (const nlohmann::json& attribute :
       ReadAttributeList(from, "op=GETXATTRS&encoding=hex", "/XAttrs")) {
    std::string query = "op=SETXATTR&flag=CREATE&xattr.name=" +
                        hdfs::EscapeUrl(attribute.at("name").get<std::string>());
    if (const nlohmann::json value = attribute.value("value", nlohmann::json());
        value.is_string() && value != "0x") {
      query += "&xattr.value=" + hdfs::EscapeUrl(value.get<std::string>());
    }
    client_->Require({to, query, "PUT"}, "keep the extended attributes of");
  }
}

// `template_path` supplies default metadata: it is the replaced file, or else the parent directory.
void HdfsTarget::Stage(const std::string& slot, const Node& node,
                       const std::string& template_path) const {
  if (node.fault() != FAULT_NONE)
    throw Error("/{} has been purged, so a file that cannot be read cannot be put back", slot);
  const Node template_node = ReadStatus(template_path);
  const bool replaces = template_node.type() == NODE_FILE;
  const Metadata& metadata = node.has_metadata() ? node.metadata() : template_node.metadata();
  const std::string partial = slot + ".partial";
  const Metadata reference_metadata =
      metadata.replication() > 0 ? metadata : ReadStatus(version_path_).metadata();
  // A new record is no more accessible than its directory, or than the version file.
  const uint32_t mode =
      node.has_metadata()
          ? metadata.mode() & 0777
          : metadata.mode() & 0666 &
                (reference_metadata.has_mode() ? reference_metadata.mode() | 0600 : 0600);
  std::string query = fmt::format("op=CREATE&overwrite=true&permission={:o}", mode);
  if (reference_metadata.replication() > 0)
    query += fmt::format("&replication={}", reference_metadata.replication());
  client_->Require({partial, query, "PUT", node.data()}, "write");
  if (client_->Require({partial, "op=OPEN"}, "read back").body != node.data())
    throw Error("/{} does not read back as it was written", partial);
  SetOwner(partial, metadata);
  if (replaces) CopyAttributes(template_path, partial, mode);
  Rename(partial, slot);
}

void HdfsTarget::WriteChange(const Change& change, const std::string& quarantine) const {
  const std::string path = JoinPath(root_, change.path());
  const std::string parent(GetParentPath(path));
  const auto get_slot_path = [&](const Node& node) {
    return GetQuarantinePath(quarantine, change.path(), node);
  };
  const Node& after = change.after();
  Node current = ReadStatus(path);
  // If the file id still matches change.before(), skip the read, which can be slow.
  const Metadata& old_metadata = change.before().metadata();
  const bool is_before =
      old_metadata.has_file_id() && current.metadata().file_id() == old_metadata.file_id();
  if (current.type() == NODE_FILE && !is_before)
    current = hdfs::HdfsSource(client_, false).ReadNode(path);
  if (!is_before && HasSameContent(current, after)) return;
  if (IsReadFailure(current.fault()))
    throw Error("cannot read /{}: {}", path, current.fault_detail());

  if (after.type() == NODE_FILE && !Exists(ReadStatus(get_slot_path(after))))
    Stage(get_slot_path(after), after, current.type() == NODE_FILE ? path : parent);
  if (current.type() == NODE_DIRECTORY) {
    client_->Require(MakeDeleteRequest(path), "remove");
  } else if (Exists(current)) {
    Rename(path, get_slot_path(change.before()));
  }
  if (after.type() == NODE_FILE) {
    Rename(get_slot_path(after), path);
  } else if (after.type() == NODE_DIRECTORY) {
    const Metadata metadata =
        after.has_metadata() ? after.metadata() : ReadStatus(parent).metadata();
    client_->Require({path, fmt::format("op=MKDIRS&permission={:o}", metadata.mode()), "PUT"},
                     "create");
    SetOwner(path, metadata);
  }
}

// A failed removal may already be applied, so WriteChange() checks and retries it.
void HdfsTarget::WriteChangeBatch(const Changes& changes, const ChangeBatch& batch,
                                  const std::string& quarantine) const {
  if (batch.size() == 1) return WriteChange(changes[batch[0]], quarantine);
  std::vector<hdfs::Request> requests;
  for (const int i : batch) {
    const Change& change = changes[i];
    const std::string path = JoinPath(root_, change.path());
    requests.push_back(change.before().type() == NODE_DIRECTORY
                           ? MakeDeleteRequest(path)
                           : MakeRenameRequest(path, GetQuarantinePath(quarantine, change.path(),
                                                                       change.before())));
  }
  const std::vector<hdfs::Reply> replies = client_->SendRequest(requests);
  for (size_t i = 0; i < batch.size(); ++i) {
    if (!HasSucceeded(replies[i])) WriteChange(changes[batch[i]], quarantine);
  }
}

void HdfsTarget::Write(const Journal& journal, const Changes& changes,
                       const DirectoryChangeList& /*directories*/) {
  client_->Require({journal.quarantine(), "op=MKDIRS&permission=700", "PUT"}, "create");
  ForEachBatch(changes, [&](const ChangeBatch& batch) {
    WriteChangeBatch(changes, batch, journal.quarantine());
  });
}

}  // namespace statefsck
