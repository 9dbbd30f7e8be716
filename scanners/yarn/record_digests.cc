#include "scanners/yarn/record_digests.h"

#include <xxhash.h>

#include <unordered_set>

#include "formats/byte_reader.h"
#include "formats/path.h"
#include "formats/yarn/protobuf_salvage.h"
#include "scanners/core/parallel.h"
#include "scanners/yarn/rows.h"

namespace statefsck::yarn {
namespace {

struct DigestShard {
  RecordDigestSet digests;
  std::vector<std::string> replaced;  // Paths superseded by a ".new" file.
  int32_t last_token = 0;
};

std::string GetPortableId(std::string_view path, const PathInfo& path_info) {
  if (!path_info.is_canonical) return std::string(path);
  if (path_info.kind == Kind::kReservation) return GetRecordId(path, path_info).reservation;
  return IsNumbered(path_info.kind) ? FormatRecordId(path, path_info) : "";
}

// Normalizes backend differences: each has its own minor version, and a FileSystem store encodes
// the last token sequence number in a file name.
void AddEntryDigest(const Layout& layout, const Entry& entry, DigestShard& shard) {
  const PathInfo path_info = layout.Locate(entry.path, entry.type);
  if ((entry.fault != FAULT_NONE && !IsDestroyed(entry.fault)) || entry.type == NODE_LINK)
    shard.digests.first_unreadable_path = entry.path;
  if (entry.type == NODE_ABSENT || (!entry.data && entry.type == NODE_ZNODE)) return;
  const std::string_view bytes = entry.data.value_or("");
  if (path_info.kind == Kind::kMarker ||
      (path_info.kind == Kind::kToken && path_info.is_read_by_daemon))
    shard.last_token = std::max(shard.last_token, path_info.number);
  if (!IsRecord(path_info.kind) || !path_info.is_read_by_daemon) return;
  if (path_info.kind == Kind::kSequence && bytes.size() >= sizeof(int32_t)) {
    shard.last_token = std::max(shard.last_token, ByteReader(bytes).Read<int32_t>());
    return;
  }
  if (path_info.stage == WriteStage::kPromoted)
    shard.replaced.emplace_back(StripStageSuffix(entry.path));
  RecordDigest record{ToString(path_info.kind), GetPortableId(entry.path, path_info),
                      std::string(entry.path), XXH3_64bits(bytes.data(), bytes.size())};
  if (pb::Version version;
      path_info.kind == Kind::kVersion && !ParseRecord(bytes, version) && IsComplete(version)) {
    record.hash = version.major_number();
  }
  shard.digests.records.push_back(std::move(record));
}

}  // namespace

RecordDigestSet ComputeRecordDigests(const Source& store) {
  const Layout& layout = GetLayout(store.GetBackend());
  std::vector<DigestShard> shards(kMaxWorkerCount);
  store.Walk(
      "", [&](int worker, const Entry& entry) { AddEntryDigest(layout, entry, shards[worker]); });
  RecordDigestSet all;
  std::unordered_set<std::string_view> replaced;
  int32_t last_token = 0;
  for (DigestShard& shard : shards) {
    std::ranges::move(shard.digests.records, std::back_inserter(all.records));
    if (shard.digests.first_unreadable_path)
      all.first_unreadable_path = shard.digests.first_unreadable_path;
    replaced.insert(shard.replaced.begin(), shard.replaced.end());
    last_token = std::max(last_token, shard.last_token);
  }
  std::erase_if(all.records,
                [&](const RecordDigest& digest) { return replaced.contains(digest.path); });
  all.records.push_back({.kind = "last-token", .value = std::to_string(last_token)});
  return all;
}

}  // namespace statefsck::yarn
