// Data blocks, a meta index, an index of the data blocks, and a footer that points to the last two.
// Each block is followed by a compression type and a CRC of both.
#include "formats/leveldb/table.h"

#include "formats/checksum.h"
#include "formats/compression.h"

namespace statefsck::ldb {
namespace {

constexpr size_t kFooterSize = 48;
constexpr uint64_t kTableMagic = 0xdb4775248b80fb57;
constexpr size_t kKeySuffixSize = 8;  // The sequence number, and whether it is a put.
constexpr size_t kMaxBlockSize = size_t{512} << 20;

struct Handle {
  uint64_t offset;
  uint64_t size;
};

Handle ReadHandle(ByteReader& in) { return {ReadVarint(in), ReadVarint(in)}; }

// A block including its compression type byte, and its stored CRC.
struct RawBlock {
  RawBlock(std::string_view table, Handle handle) {
    ByteReader in(table);
    in.Take(handle.offset);
    bytes = in.Take(std::min<uint64_t>(handle.size, table.size()) + 1);
    crc = ReadLittleEndian<uint32_t>(in);
    if (!in.IsOk()) bytes = {};
  }

  bool IsValid() const { return !bytes.empty() && MaskCrc(ComputeCrc32c(bytes)) == crc; }

  std::string_view bytes;
  uint32_t crc;
};

using KeyValueCallback = std::function<void(std::string_view key, std::string_view value)>;

bool ReadPairs(std::string_view typed_block, const KeyValueCallback& on_pair) {
  std::string_view block = typed_block.substr(0, typed_block.size() - 1);
  std::string decompressed;
  if (typed_block.back() != 0) {
    if (!AppendSnappyOutput(block, kMaxBlockSize, decompressed)) return false;
    block = decompressed;
  }
  if (block.size() < sizeof(uint32_t)) return false;
  ByteReader tail(block.substr(block.size() - sizeof(uint32_t)));
  const uint64_t restarts_size =
      (uint64_t{ReadLittleEndian<uint32_t>(tail)} + 1) * sizeof(uint32_t);
  if (restarts_size > block.size()) return false;
  ByteReader in(block.substr(0, block.size() - restarts_size));
  std::string key;
  while (in.GetRemaining() > 0) {
    const uint64_t shared_size = ReadVarint(in);
    const uint64_t unshared_size = ReadVarint(in);
    const uint64_t value_size = ReadVarint(in);
    if (shared_size > key.size()) return false;
    key.resize(shared_size);
    key += in.Take(unshared_size);
    const std::string_view value = in.Take(value_size);
    if (!in.IsOk()) return false;
    on_pair(key, value);
  }
  return true;
}

bool ReadBlock(const RawBlock& block, FileDamage& damage, const KeyValueCallback& on_pair) {
  if (block.IsValid()) return ReadPairs(block.bytes, on_pair);
  std::string corrected(block.bytes);
  if (corrected.empty() || !CorrectCrcBitError(corrected, block.crc)) return false;
  ++damage.corrected_bits;
  return ReadPairs(corrected, on_pair);
}

// Calls `on_block` with the last key and the handle of each data block.
bool ReadIndex(std::string_view table, FileDamage& damage,
               const std::function<void(std::string_view, Handle)>& on_block) {
  if (table.size() < kFooterSize) return false;
  ByteReader magic(table.substr(table.size() - sizeof kTableMagic));
  ByteReader footer(table.substr(table.size() - kFooterSize));
  ReadHandle(footer);
  const RawBlock index(table, ReadHandle(footer));
  return ReadLittleEndian<uint64_t>(magic) == kTableMagic &&
         ReadBlock(index, damage, [&](std::string_view key, std::string_view value) {
           ByteReader in(value);
           on_block(key, ReadHandle(in));
         });
}

// Finds the data blocks without the index: a block ends where the next four bytes equal its CRC.
std::vector<Handle> FindBlocks(std::string_view table, bool& reached_end) {
  std::vector<Handle> blocks;
  size_t start = 0;
  size_t checksummed_size = 0;
  uint32_t crc = 0;
  for (size_t type = 0; type + sizeof crc < table.size() && !reached_end; ++type) {
    if (static_cast<uint8_t>(table[type]) > 1) continue;
    crc = ComputeCrc32c(table.substr(checksummed_size, type + 1 - checksummed_size), crc);
    checksummed_size = type + 1;
    ByteReader stored(table.substr(checksummed_size));
    if (ReadLittleEndian<uint32_t>(stored) != MaskCrc(crc)) continue;
    // The meta index follows the data blocks. It is empty: one restart point and the restart count.
    reached_end = type - start == 2 * sizeof(uint32_t);
    if (!reached_end) blocks.push_back({start, type - start});
    type += sizeof crc;
    start = checksummed_size = type + 1;
    crc = 0;
  }
  return blocks;
}

}  // namespace

bool VerifyTable(std::string_view bytes, std::vector<std::string>& sample_keys) {
  constexpr size_t kBlocksPerSample = 128;
  FileDamage damage;
  bool blocks_valid = true;
  size_t count = 0;
  const bool index_valid = ReadIndex(bytes, damage, [&](std::string_view key, Handle handle) {
    blocks_valid = blocks_valid && RawBlock(bytes, handle).IsValid();
    if (++count % kBlocksPerSample == 0)
      sample_keys.emplace_back(key.substr(0, key.size() - kKeySuffixSize));
  });
  return index_valid && blocks_valid && !damage.IsDamaged();
}

FileDamage SalvageTable(std::string_view bytes, const KeyWriteCallback& on_write) {
  FileDamage damage;
  std::vector<Handle> blocks;
  if (!ReadIndex(bytes, damage,
                 [&](std::string_view, Handle handle) { blocks.push_back(handle); })) {
    bool reached_end = false;
    blocks = FindBlocks(bytes, reached_end);
    damage.cut = !reached_end;
  }
  for (const Handle handle : blocks) {
    const auto on_pair = [&](std::string_view key, std::string_view value) {
      if (key.size() < kKeySuffixSize) return;
      ByteReader suffix(key.substr(key.size() - kKeySuffixSize));
      const auto tag = ReadLittleEndian<uint64_t>(suffix);
      on_write({key.substr(0, key.size() - kKeySuffixSize), tag >> 8,
                (tag & 0xff) == 1 ? std::optional(value) : std::nullopt});
    };
    if (!ReadBlock(RawBlock(bytes, handle), damage, on_pair)) damage.lost_bytes += handle.size;
  }
  return damage;
}

}  // namespace statefsck::ldb
