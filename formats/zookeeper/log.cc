// After a 16-byte header, each entry is an Adler-32 in 8 bytes, a length, the payload and a 'B'.
// The file is padded with zeros.
#include "formats/zookeeper/log.h"

#include "formats/checksum.h"
#include "formats/zookeeper/jute.h"

namespace statefsck::zookeeper {
namespace {

constexpr size_t kLogHeaderSize = 16;
constexpr size_t kFrameSize = 13;
constexpr size_t kMinPayloadSize = 32;
constexpr char kEndMarker = 'B';

struct Frame {
  uint64_t checksum = 0;
  int32_t size = 0;
  std::string_view payload;
  bool marked = false;

  explicit Frame(std::string_view bytes) {
    ByteReader in(bytes);
    checksum = in.Read<uint64_t>();
    size = in.Read<int32_t>();
    payload = in.Take(size);
    marked = in.Read<char>() == kEndMarker;
  }

  // Returns the transaction, or nullopt unless the checksum matches and the payload parses.
  std::optional<Transaction> Open() const {
    if (payload.size() < kMinPayloadSize || checksum > UINT32_MAX ||
        checksum != ComputeAdler32(payload)) {
      return std::nullopt;
    }
    return ParseTransaction(payload);
  }
};

// Returns the offset of the first valid entry at or after `start_offset`, or npos.
size_t FindEntry(std::string_view bytes, size_t start_offset) {
  constexpr size_t kChecksumZeros = 4;
  for (; start_offset + kFrameSize + kMinPayloadSize <= bytes.size(); ++start_offset) {
    // An entry starts with four zero bytes, followed by a nonzero Adler-32.
    const size_t nonzero = bytes.find_first_not_of('\0', start_offset + kChecksumZeros);
    if (nonzero == std::string_view::npos) break;
    start_offset = std::max(start_offset, nonzero - std::min(nonzero, 2 * kChecksumZeros));
    const Frame frame(bytes.substr(start_offset));
    if (frame.marked && frame.Open()) return start_offset;
  }
  return std::string_view::npos;
}

}  // namespace

void ReadLog(std::string_view bytes, const std::function<void(const Transaction&)>& on_entry,
             const std::function<void(LogDamage)>& on_damage) {
  if (bytes.size() < kLogHeaderSize) return on_damage({LogErrorKind::kEmpty, 0});
  if (!bytes.starts_with(kLogMagic)) on_damage({LogErrorKind::kFatal, 0});
  for (size_t offset = kLogHeaderSize; offset < bytes.size();) {
    const Frame frame(bytes.substr(offset));
    const std::optional<Transaction> transaction = frame.Open();
    if (transaction && frame.marked) {
      on_entry(*transaction);
      offset += kFrameSize + frame.payload.size();
      continue;
    }
    const size_t next = FindEntry(bytes, offset + 1);
    const bool has_next_entry = next != std::string_view::npos;
    if (frame.size < -1 || frame.size > 2 * kDefaultMaxBuffer || (frame.marked && frame.size > 0)) {
      on_damage({LogErrorKind::kFatal, offset});
    } else if (has_next_entry) {
      on_damage({LogErrorKind::kSkipped, offset});
      if (transaction) on_entry(*transaction);
    } else if (frame.size != 0 || frame.checksum != 0) {
      on_damage({LogErrorKind::kTorn, offset});
    }
    offset = next;
  }
}

std::string EncodeLog(std::span<const Transaction> transactions) {
  std::string bytes(kLogMagic);
  AppendBigEndian(bytes, int32_t{2});
  AppendBigEndian(bytes, int64_t{0});
  for (const Transaction& transaction : transactions) {
    const std::string payload = EncodeTransaction(transaction);
    AppendBigEndian(bytes, uint64_t{ComputeAdler32(payload)});
    AppendBuffer(bytes, payload);
    bytes.push_back(kEndMarker);
  }
  return bytes;
}

}  // namespace statefsck::zookeeper
