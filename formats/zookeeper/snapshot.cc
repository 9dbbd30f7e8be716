// A snapshot is a header, the sessions, the ACLs by key, the znodes in preorder, an end marker and
// a checksum; then up to two trailers, each with a checksum. Each checksum is the Adler-32 of all
// preceding bytes.
#include "formats/zookeeper/snapshot.h"

#include <unordered_map>

#include "formats/checksum.h"
#include "formats/path.h"
#include "formats/text.h"
#include "formats/zookeeper/acl.h"
#include "formats/zookeeper/jute.h"

namespace statefsck::zookeeper {
namespace {

constexpr int64_t kOpenAclKey = -1;
constexpr size_t kZxidTrailerSize = 21;

class ChecksummedReader : public ByteReader {
 public:
  ChecksummedReader(std::string_view bytes, const std::function<void(size_t)>& on_consumed)
      : ByteReader(bytes), bytes_(bytes), on_consumed_(on_consumed) {}

  // Adds the bytes read since the last call to the checksum, while they are still cached.
  void UpdateChecksum() {
    checksum_ = ComputeAdler32(bytes_.substr(checksummed_size_, GetOffset() - checksummed_size_),
                               checksum_);
    on_consumed_(GetOffset() - checksummed_size_);
    checksummed_size_ = GetOffset();
  }

  size_t GetUnchecksummedSize() const { return GetOffset() - checksummed_size_; }

  bool VerifyChecksum() {
    UpdateChecksum();
    const bool matches = Read<uint64_t>() == checksum_;
    return ReadBuffer(*this) == "/" && matches;
  }

 private:
  std::string_view bytes_;
  const std::function<void(size_t)>& on_consumed_;
  size_t checksummed_size_ = 0;
  uint32_t checksum_ = 1;
};

Stat ReadStat(ByteReader& in) {
  return {in.Read<int64_t>(), in.Read<int64_t>(), in.Read<int64_t>(),
          in.Read<int64_t>(), in.Read<int32_t>(), in.Read<int32_t>(),
          in.Read<int32_t>(), in.Read<int64_t>(), in.Read<int64_t>()};
}

void AppendStat(std::string& out, const Stat& stat) {
  for (const int64_t field : {stat.czxid, stat.mzxid, stat.ctime, stat.mtime}) {
    AppendBigEndian(out, field);
  }
  for (const int32_t field : {stat.version, stat.cversion, stat.aversion})
    AppendBigEndian(out, field);
  AppendBigEndian(out, stat.owner);
  AppendBigEndian(out, stat.pzxid);
}

// The trailers have no tags, so they are identified by the number of remaining bytes.
bool ReadTrailers(ChecksummedReader& in, SnapshotSummary& summary) {
  if (in.GetRemaining() > kZxidTrailerSize) {
    summary.digest_zxid = in.Read<int64_t>();
    summary.max_observed_zxid = std::max(summary.max_observed_zxid, summary.digest_zxid);
    if (in.Read<int32_t>() >= 2) {
      summary.digest = in.Read<uint64_t>();
    } else {
      ReadBuffer(in);
      summary.digest_zxid = 0;
    }
    if (!in.VerifyChecksum()) return false;
  }
  if (in.GetRemaining() == 0) return true;
  summary.has_last_zxid = true;
  summary.max_observed_zxid = std::max(summary.max_observed_zxid, in.Read<int64_t>());
  return in.VerifyChecksum();
}

bool ReadTree(ChecksummedReader& in, Tree& tree, const ZnodeCallback& on_znode,
              SnapshotSummary& summary) {
  constexpr size_t kChecksumInterval = size_t{128} << 10;
  if (in.Take(kSnapshotMagic.size()) != kSnapshotMagic) in.Fail();
  in.Take(sizeof(int32_t) + sizeof(int64_t));
  for (auto remaining = in.Read<int32_t>(); remaining > 0 && in.IsOk(); --remaining) {
    const auto session = in.Read<int64_t>();
    tree.sessions[session] = in.Read<int32_t>();
  }
  std::unordered_map<int64_t, std::string_view> acls = {{kOpenAclKey, GetOpenAcl()}};
  for (auto remaining = in.Read<int32_t>(); remaining > 0 && in.IsOk(); --remaining) {
    const auto key = in.Read<int64_t>();
    acls[key] = tree.Keep(std::string(ReadAcl(in)));
  }
  while (in.IsOk()) {
    std::string_view path = ReadBuffer(in).value_or("");
    if (path == "/") break;
    Znode node{.data = ReadBuffer(in)};
    const auto acl = acls.find(in.Read<int64_t>());
    node.acl = acl == acls.end() ? kEmptyAcl : acl->second;
    node.stat = ReadStat(in);
    if (!in.IsOk() || !(path.empty() || Consume(path, "/"))) return false;
    if (on_znode) {
      on_znode(path, node);
    } else if (!tree.Add(path, node)) {
      return false;
    }
    summary.max_observed_zxid =
        std::max({summary.max_observed_zxid, node.stat.mzxid, node.stat.pzxid});
    if (in.GetUnchecksummedSize() >= kChecksumInterval) in.UpdateChecksum();
  }
  return in.IsOk();
}

}  // namespace

SnapshotSummary ParseSnapshot(std::string_view bytes, Tree& tree,
                              const std::function<void(size_t)>& on_consumed,
                              const ZnodeCallback& on_znode) {
  constexpr int32_t kOversizedLength = 128 << 20;
  ChecksummedReader in(bytes, on_consumed);
  SnapshotSummary summary;
  summary.complete = ReadTree(in, tree, on_znode, summary);
  summary.sealed = summary.complete && in.VerifyChecksum() && ReadTrailers(in, summary);
  summary.has_oversized_length =
      !in.IsOk() && in.GetOffset() >= sizeof(int32_t) &&
      ByteReader(bytes.substr(in.GetOffset() - sizeof(int32_t))).Read<int32_t>() >=
          kOversizedLength &&
      in.GetRemaining() > sizeof(int64_t);
  return summary;
}

std::string EncodeSnapshot(const Tree& tree) {
  std::string out(kSnapshotMagic);
  AppendBigEndian(out, int32_t{2});
  AppendBigEndian(out, int64_t{-1});
  AppendBigEndian(out, static_cast<int32_t>(tree.sessions.size()));
  for (const auto& [session, timeout] : tree.sessions) {
    AppendBigEndian(out, session);
    AppendBigEndian(out, timeout);
  }
  const auto get_acl = [](const Znode& node) { return node.acl.empty() ? GetOpenAcl() : node.acl; };
  std::map<std::string_view, int64_t> keys;
  for (const auto& [path, node] : tree.GetNodes()) keys.try_emplace(get_acl(node), keys.size() + 1);
  AppendBigEndian(out, static_cast<int32_t>(keys.size()));
  for (const auto& [acl, key] : keys) {
    AppendBigEndian(out, key);
    out += acl;
  }
  for (const auto& [path, node] : tree.GetNodes()) {
    // Corrupt logs can leave an orphaned znode, and a server rejects a snapshot that contains one.
    std::string_view ancestor = path;
    while (!ancestor.empty() && tree.Find(ancestor) != nullptr) ancestor = GetParentPath(ancestor);
    if (!ancestor.empty()) continue;
    AppendBuffer(out, path.empty() ? "" : "/" + path);
    AppendBuffer(out, node.data);
    AppendBigEndian(out, keys.at(get_acl(node)));
    AppendStat(out, node.stat);
  }
  AppendBuffer(out, "/");
  AppendBigEndian(out, uint64_t{ComputeAdler32(out)});
  AppendBuffer(out, "/");
  return out;
}

}  // namespace statefsck::zookeeper
