#include "scanners/hdfs/datanodes.h"

#include <future>
#include <span>

#include "formats/hdfs/transfer.h"
#include "scanners/io/connection.h"

namespace statefsck::hdfs {
namespace {

constexpr int kMaxConnectionCount = 8;
constexpr size_t kBlocksPerConnection = 256;
constexpr auto kTimeout = std::chrono::seconds(2);
// After this many consecutive failures, the remaining blocks of a batch are skipped.
constexpr int kMaxFailureCount = 2;

// Returns whether at least one block was read.
bool ReadFromDataNode(const std::string& address, std::span<BlockRead* const> reads) {
  bool has_read_block = false;
  for (int failure_count = 0; !reads.empty() && failure_count < kMaxFailureCount; ++failure_count) {
    Connection connection(address, kTimeout);
    if (!connection) break;
    for (const BlockRead* read : reads) connection.Send(EncodeBlockRequest(read->block));
    while (!reads.empty()) {
      BlockRead& read = *reads.front();
      reads = reads.subspan(1);
      read.bytes =
          DecodeBlock([&](size_t count) { return connection.Receive(count); }, read.block.length());
      if (!read.bytes) break;
      has_read_block = true;
      failure_count = 0;
    }
  }
  return has_read_block;
}

}  // namespace

// A firewall or the cluster's configuration may block the transfer protocol entirely. So a reader
// stops at the first DataNode that returns no block, unless another read has succeeded.
void ReadBlocks(const std::map<std::string, std::vector<BlockRead*>>& by_datanode) {
  std::vector<std::pair<const std::string*, std::span<BlockRead* const>>> batches;
  for (const auto& [address, reads] : by_datanode) {
    for (size_t first = 0; first < reads.size(); first += kBlocksPerConnection) {
      const size_t count = std::min(kBlocksPerConnection, reads.size() - first);
      batches.emplace_back(&address, std::span(reads).subspan(first, count));
    }
  }
  std::atomic<size_t> next_batch = 0;
  std::atomic<bool> any_succeeded = false;
  std::vector<std::future<void>> readers(std::min<size_t>(kMaxConnectionCount, batches.size()));
  for (std::future<void>& reader : readers) {
    reader = std::async(std::launch::async, [&] {
      for (size_t i = next_batch++; i < batches.size(); i = next_batch++) {
        if (ReadFromDataNode(*batches[i].first, batches[i].second)) any_succeeded = true;
        if (!any_succeeded) return;
      }
    });
  }
  for (std::future<void>& reader : readers) reader.get();
}

}  // namespace statefsck::hdfs
