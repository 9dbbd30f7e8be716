#include "scanners/hdfs/listing.h"

#include <nlohmann/json.hpp>

#include "formats/path.h"
#include "formats/text.h"

namespace statefsck::hdfs {
namespace {

using Json = nlohmann::json;

// About twice the default HDFS limit on directory entries. A default page has 1,000 entries.
constexpr size_t kMaxChildCount = 2'100'000;
constexpr size_t kMaxShortPageCount = 100;

Node ParseFileStatus(const Json& status) {
  Node node;
  const std::string type = status.at("type");
  node.set_type(type == "FILE" ? NODE_FILE : (type == "DIRECTORY" ? NODE_DIRECTORY : NODE_LINK));
  Metadata& metadata = *node.mutable_metadata();
  metadata.set_owner(status.at("owner").get<std::string>());
  metadata.set_group(status.at("group").get<std::string>());
  metadata.set_mode(
      ParseInteger<uint32_t>(status.at("permission").get<std::string>(), 8).value_or(0) & 01777);
  metadata.set_modified_ns(
      static_cast<int64_t>(status.at("modificationTime").get<uint64_t>() * 1'000'000));
  metadata.set_replication(status.at("replication"));
  metadata.set_length(status.at("length"));
  if (status.value("encBit", false)) metadata.set_encrypted(true);
  metadata.set_file_id(status.value("fileId", int64_t{0}));
  return node;
}

// Adds the entries of `page` to `listing`. Returns whether more pages follow.
bool AddPage(const Json& page, Listing& listing) {
  const bool paged = page.contains("DirectoryListing");
  const Json& statuses = (paged ? page.at("DirectoryListing").at("partialListing") : page)
                             .at("FileStatuses")
                             .at("FileStatus");
  const size_t previous_count = listing.children.size();
  for (const Json& status : statuses) {
    const std::string name = status.at("pathSuffix");
    // Listing a file returns the file itself, with an empty name.
    if (IsContainedPath(name) && GetBaseName(name) == name)
      listing.children[name] = ParseFileStatus(status);
  }
  if (!paged || page.at("DirectoryListing").at("remainingEntries") == 0) return false;
  if (listing.children.size() - previous_count < 100) ++listing.short_page_count;
  if (listing.short_page_count <= kMaxShortPageCount && listing.children.size() < kMaxChildCount)
    return true;
  RecordFailure({.cause = "The listing does not end"}, listing.failure);
  return false;
}

}  // namespace

void RecordFailure(const Reply& reply, Node& node) {
  node.set_fault(reply.exception == "AccessControlException" || reply.status == 401
                     ? FAULT_DENIED
                     : FAULT_UNREACHABLE);
  node.set_fault_detail(reply.cause.empty() ? "The response is not WebHDFS" : reply.cause);
}

Node ReadFileStatus(Client& client, const std::string& path) {
  const Reply reply = client.SendRequest({path, "op=GETFILESTATUS"});
  Node node;
  try {
    if (reply.IsOk()) return ParseFileStatus(Json::parse(reply.body).at("FileStatus"));
    if (reply.exception == "FileNotFoundException" ||
        reply.exception == "ParentNotDirectoryException" ||
        reply.cause.find("is not a directory") != std::string::npos) {
      return node;
    }
  } catch (const Json::exception&) {
    node.Clear();
  }
  RecordFailure(reply, node);
  return node;
}

std::vector<Listing> ListDirectories(Client& client, std::span<const std::string> paths) {
  std::vector<Listing> listings(paths.size());
  std::vector<std::pair<size_t, std::string>> pending;
  pending.reserve(paths.size());
  for (size_t i = 0; i < paths.size(); ++i) pending.emplace_back(i, "op=LISTSTATUS_BATCH");
  while (!pending.empty()) {
    std::vector<Request> requests;
    requests.reserve(pending.size());
    for (const auto& [i, query] : pending) requests.push_back({paths[i], query});
    const std::vector<Reply> replies = client.SendRequest(requests);
    const auto sent_queries = std::exchange(pending, {});
    for (size_t n = 0; n < sent_queries.size(); ++n) {
      const auto& [i, query] = sent_queries[n];
      try {
        if (replies[n].status == 400 && query == "op=LISTSTATUS_BATCH") {
          pending.emplace_back(i, "op=LISTSTATUS");  // Hadoop 2 has no pagination.
        } else if (!replies[n].IsOk()) {
          // Listing ".snapshot" where snapshots are not allowed raises SnapshotException.
          if (replies[n].exception != "FileNotFoundException" &&
              replies[n].exception != "SnapshotException")
            RecordFailure(replies[n], listings[i].failure);
        } else if (AddPage(Json::parse(replies[n].body), listings[i])) {
          pending.emplace_back(i, "op=LISTSTATUS_BATCH&startafter=" +
                                      EscapeUrl(listings[i].children.rbegin()->first));
        }
      } catch (const Json::exception&) {
        RecordFailure(replies[n], listings[i].failure);
      }
    }
  }
  return listings;
}

}  // namespace statefsck::hdfs
