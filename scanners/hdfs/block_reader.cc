// No per-file response distinguishes a lost block from an unavailable DataNode. A block is reported
// as lost or corrupt only if the NameNode has no missing DataNode, disk or block report.
#include "scanners/hdfs/block_reader.h"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "formats/text.h"
#include "scanners/core/source.h"
#include "scanners/hdfs/datanodes.h"

namespace statefsck::hdfs {
namespace {

using Json = nlohmann::json;

constexpr int kMaxReadAttempts = 4;
constexpr size_t kMinDirectReadCount = 10;

struct File {
  const std::string* path;
  Node* node;
  std::map<std::string, std::string> transfer_addresses;  // HTTP address to transfer address.
  // The nearest transfer address, if the file is one directly readable block.
  std::string datanode;
  BlockRead direct_read;
  std::string excluded;
  int cut_short = 0;
  bool is_resolved = false;

  void Fail(Fault fault, std::string detail) {
    node->set_fault(fault);
    node->set_fault_detail(std::move(detail));
    is_resolved = true;
  }
};

// Sends each unresolved file's nonempty `build_query(file)`, and passes the reply to `on_reply`.
template <typename QueryBuilder, typename ReplyHandler>
void QueryFiles(Client& client, std::vector<File>& files, QueryBuilder build_query,
                ReplyHandler on_reply) {
  std::vector<File*> queried_files;
  std::vector<Request> requests;
  for (File& file : files) {
    if (std::string text = file.is_resolved ? "" : build_query(file); !text.empty()) {
      queried_files.push_back(&file);
      requests.push_back({*file.path, std::move(text)});
    }
  }
  std::vector<Reply> replies = client.SendRequest(requests);
  for (size_t i = 0; i < queried_files.size(); ++i) on_reply(*queried_files[i], replies[i]);
}

// Skips erasure-coded blocks, which have a negative id, and encrypted blocks, which are ciphertext.
void RecordSingleBlock(File& file, const Json& located_json) {
  const Json& block = located_json.at("block");
  const Metadata& metadata = file.node->metadata();
  if (metadata.encrypted() || block.at("blockId") <= 0 || block.at("numBytes") != metadata.length())
    return;
  const Json& nearest = located_json.at("locations").at(0);
  file.datanode = fmt::format("{}:{}", nearest.value("ipAddr", ""), nearest.value("xferPort", 0));
  file.direct_read.block.set_pool(block.at("blockPoolId").get<std::string>());
  file.direct_read.block.set_id(block.at("blockId"));
  file.direct_read.block.set_generation(block.at("generationStamp"));
  file.direct_read.block.set_length(metadata.length());
}

// Hadoop 2 sets isCorrupt for a block without locations, and Hadoop 3 does not.
void ApplyBlockLocations(File& file, const Json& located_json) {
  if (located_json.at("isUnderConstruction") == true)
    return file.Fail(FAULT_UNCLOSED, "Its writer never closed it");
  for (const Json& block : located_json.at("locatedBlocks")) {
    if (block.at("locations").empty()) return file.Fail(FAULT_LOST, "No DataNode has its block");
    if (block.at("isCorrupt") == true)
      return file.Fail(FAULT_CORRUPT, "Every replica of its block is corrupt");
    for (const Json& holder : block.at("locations")) {
      for (const char* port : {"infoPort", "infoSecurePort"}) {
        const std::string host = holder.value("hostName", "");
        file.transfer_addresses[fmt::format("{}:{}", host, holder.value(port, 0))] =
            fmt::format("{}:{}", host, holder.value("xferPort", 0));
      }
    }
  }
  if (located_json.at("locatedBlocks").size() == 1)
    RecordSingleBlock(file, located_json.at("locatedBlocks")[0]);
}

void ApplyLocationReply(File& file, const Reply& reply) {
  const uint64_t length = file.node->metadata().length();
  try {
    if (reply.IsOk()) {
      ApplyBlockLocations(file, Json::parse(reply.body).at("LocatedBlocks"));
    } else if (reply.status != 400) {  // HttpFS does not support block locations.
      RecordFailure(reply, *file.node);
      file.is_resolved = true;
    }
  } catch (const Json::exception&) {
    file.Fail(FAULT_UNREACHABLE, "The response is not WebHDFS");
  }
  if (file.is_resolved) return;
  if (length > kMaxRecordSize) return file.Fail(FAULT_TOO_LARGE, "File too large");
  if (length == 0) file.node->set_data("");
  file.is_resolved = length == 0;
}

// Resolves only files that are read successfully. The others are diagnosed through WebHDFS.
void ReadDirectly(std::vector<File>& files) {
  std::map<std::string, std::vector<BlockRead*>> by_datanode;
  for (File& file : files) {
    if (!file.is_resolved && !file.datanode.empty())
      by_datanode[file.datanode].push_back(&file.direct_read);
  }
  ReadBlocks(by_datanode);
  for (File& file : files) {
    if (!file.direct_read.bytes) continue;
    file.node->set_data(std::move(*file.direct_read.bytes));
    file.is_resolved = true;
  }
}

// A DataNode sends HTTP 200 before it has tried to read the block.
void ApplyFileContent(File& file, Reply& reply, bool assume_lost) {
  file.node->clear_fault();
  if (reply.IsOk() && reply.body.size() == file.node->metadata().length()) {
    file.node->clear_fault_detail();
    file.node->set_data(std::move(reply.body));
    file.is_resolved = true;
  } else if (reply.IsOk()) {
    file.Fail(FAULT_UNREACHABLE, "It changed while it was read");
  } else if (reply.cause.find("nodes contain this block") != std::string::npos &&
             file.excluded.empty()) {
    // The NameNode detected the loss after it returned the locations. The message text varies.
    file.Fail(FAULT_LOST, "No DataNode has its block");
  } else if (!reply.datanode.empty() && !reply.has_response) {
    file.node->set_fault(assume_lost ? FAULT_LOST : FAULT_UNREACHABLE);
    file.node->set_fault_detail(fmt::format("The DataNode at {} does not answer", reply.datanode));
    const auto holder = file.transfer_addresses.find(reply.datanode);
    // `transfer_addresses` has two entries for each DataNode: its HTTP and HTTPS ports.
    file.is_resolved =
        holder == file.transfer_addresses.end() || file.transfer_addresses.size() <= 2;
    if (!file.is_resolved)
      file.excluded += (file.excluded.empty() ? "&excludedatanodes=" : ",") + holder->second;
  } else if (!reply.datanode.empty() &&
             (reply.status == 0 || reply.exception.starts_with("Block") ||
              reply.exception.starts_with("Checksum"))) {
    file.node->set_fault(FAULT_UNREACHABLE);
    file.node->set_fault_detail(reply.cause);
    if (++file.cut_short == 2)
      file.Fail(FAULT_CORRUPT, "Its DataNode twice gave fewer bytes than it has");
  } else {
    RecordFailure(reply, *file.node);
    file.is_resolved = reply.datanode.empty() || file.node->fault() == FAULT_DENIED;
  }
}

}  // namespace

ClusterState::ClusterState(Client& client) {
  const Json beans = Json::parse(client.ReadJmxBean("FSNamesystemState"), nullptr, false);
  const Json::json_pointer first("/beans/0");
  if (!beans.contains(first / "NumDeadDataNodes")) {
    uncertainty = "the NameNode does not say whether a DataNode is down";
    return;
  }
  const Json& state = beans[first];
  safe_mode = state.value("FSState", "") == "safeMode";
  for (const auto& [name, noun] : {std::pair("NumStaleStorages", "outstanding block report"),
                                   {"VolumeFailuresTotal", "failed disk"},
                                   {"NumStaleDataNodes", "stale DataNode"},
                                   {"NumDeadDataNodes", "dead DataNode"}}) {
    if (const int count = state.value(name, 0); count > 0)
      uncertainty = "the cluster has " + FormatCount(count, noun);
  }
}

void ReadFiles(Client& client, Nodes& nodes, bool quick) {
  const bool assume_lost = client.GetConnectionOptions().assume_lost();
  std::vector<File> files;
  for (auto& [path, node] : nodes) {
    if (node.type() == NODE_FILE) files.push_back({&path, &node});
  }
  QueryFiles(
      client, files, [](const File&) { return "op=GET_BLOCK_LOCATIONS"; }, ApplyLocationReply);
  if (!quick && files.size() >= kMinDirectReadCount && !client.IsSecured()) ReadDirectly(files);
  for (int attempt = 0; attempt < kMaxReadAttempts && !quick; ++attempt) {
    QueryFiles(
        client, files, [](const File& file) { return "op=OPEN" + file.excluded; },
        [&](File& file, Reply& reply) { ApplyFileContent(file, reply, assume_lost); });
    // GETFILECHECKSUM detects a missing block file immediately; a second read would take 30 s.
    QueryFiles(
        client, files,
        [](const File& file) { return file.cut_short == 1 ? "op=GETFILECHECKSUM" : ""; },
        [](File& file, const Reply& reply) {
          if (reply.cause.find("Fail to get block") != std::string::npos)
            file.Fail(FAULT_LOST, "Its DataNode no longer has its block");
        });
  }
  std::optional<ClusterState> cluster;
  for (File& file : files) {
    if (quick && !file.is_resolved) file.Fail(FAULT_SKIPPED, "");
    if (!IsDestroyed(file.node->fault())) continue;
    if (!cluster) cluster.emplace(client);
    const std::string uncertainty = cluster->safe_mode ? "the NameNode is in safe mode"
                                                       : (assume_lost ? "" : cluster->uncertainty);
    if (!uncertainty.empty())
      file.Fail(FAULT_UNREACHABLE,
                fmt::format("{}, but {}", file.node->fault_detail(), uncertainty));
  }
}

}  // namespace statefsck::hdfs
