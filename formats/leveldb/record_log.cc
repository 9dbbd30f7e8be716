// A record is split into fragments that never cross a 32 KiB block. Each has a CRC, a length and a
// FragmentType.
#include "formats/leveldb/record_log.h"

#include <google/protobuf/io/coded_stream.h>

#include "formats/checksum.h"

namespace statefsck::ldb {
namespace {

constexpr size_t kLogBlockSize = 32768;
constexpr size_t kFragmentHeaderSize = 7;
// Hadoop's LevelDB memory-maps a log in increments of this size; a crash leaves trailing zeros.
constexpr size_t kMappingStep = 65536;

enum FragmentType : uint8_t { kComplete = 1, kFirst = 2, kMiddle = 3, kLast = 4 };
enum ManifestTag : uint8_t {
  kComparator = 1,
  kLogNumber = 2,
  kNextFile = 3,
  kLastSequence = 4,
  kCompactPointer = 5,
  kDeletedFile = 6,
  kNewFile = 7,
  kPreviousLog = 9,
};

// Returns the type byte and payload of the fragment at the start of `block`, or nullopt if it is
// invalid. If `damage` is not null, corrects a single-bit error and counts it there.
std::optional<std::string> ReadFragment(std::string_view block, FileDamage* damage) {
  ByteReader in(block);
  const auto stored_crc = ReadLittleEndian<uint32_t>(in);
  const auto size = ReadLittleEndian<uint16_t>(in);
  const auto get_body = [&](size_t length) { return ByteReader(in).Take(length + 1); };
  const auto matches_crc = [&](std::string_view bytes) {
    return !bytes.empty() && MaskCrc(ComputeCrc32c(bytes)) == stored_crc;
  };
  const bool has_valid_type =
      !get_body(0).empty() && get_body(0)[0] >= kComplete && get_body(0)[0] <= kLast;
  if (has_valid_type && matches_crc(get_body(size))) return std::string(get_body(size));
  if (damage == nullptr) return std::nullopt;
  std::string corrected(get_body(size));
  bool found = !corrected.empty() && CorrectCrcBitError(corrected, stored_crc);
  for (int bit = 0; bit < 16 && !found; ++bit) {
    corrected = get_body(size ^ (1U << bit));
    found = matches_crc(corrected);
  }
  if (!found) return std::nullopt;
  ++damage->corrected_bits;
  return corrected;
}

FileDamage ReadRecords(std::string_view bytes,
                       const std::function<bool(std::string_view)>& on_record) {
  FileDamage damage;
  const size_t end = bytes.find_last_not_of('\0') + 1;
  std::string record;
  bool in_record = false;
  bool is_synchronized = true;
  size_t offset = 0;
  while (offset < end) {
    const size_t block_remaining = kLogBlockSize - offset % kLogBlockSize;
    if (block_remaining < kFragmentHeaderSize) {
      offset += block_remaining;
      continue;
    }
    const auto fragment =
        ReadFragment(bytes.substr(offset, block_remaining), is_synchronized ? &damage : nullptr);
    is_synchronized = fragment.has_value();
    const int type = fragment ? (*fragment)[0] : 0;
    if (type != kMiddle && type != kLast) {
      if (in_record) damage.lost_bytes += record.size();
      record.clear();
      in_record = type == kComplete || type == kFirst;
    }
    const size_t size = fragment ? kFragmentHeaderSize + fragment->size() - 1 : 1;
    offset += size;
    if (!in_record) {
      damage.lost_bytes += size;
      continue;
    }
    record.append(*fragment, 1);
    if (type == kFirst || type == kMiddle) continue;
    if (!on_record(record)) damage.lost_bytes += record.size();
    in_record = false;
  }
  const size_t trailing_zero_count = bytes.size() - std::min(offset, bytes.size());
  if (trailing_zero_count >= kFragmentHeaderSize &&
      (end == 0 || bytes.size() % kMappingStep != 0)) {
    damage.lost_bytes += trailing_zero_count;
  }
  damage.cut = in_record || !is_synchronized;
  return damage;
}

bool ReadBatch(std::string_view record, const KeyWriteCallback& on_write) {
  ByteReader in(record);
  auto sequence = ReadLittleEndian<uint64_t>(in);
  for (auto remaining = ReadLittleEndian<uint32_t>(in); remaining > 0 && in.IsOk(); --remaining) {
    const bool is_put = in.Read<uint8_t>() == 1;
    KeyWrite write{.key = ReadSlice(in), .sequence = sequence++};
    if (is_put) write.value = ReadSlice(in);
    if (in.IsOk()) on_write(write);
  }
  return in.IsOk();
}

}  // namespace

FileDamage ReadWriteLog(std::string_view bytes, const KeyWriteCallback& on_write) {
  return ReadRecords(bytes, [&](std::string_view record) { return ReadBatch(record, on_write); });
}

Manifest ParseManifest(std::string_view bytes) {
  Manifest manifest;
  uint32_t seen_tags = 0;
  const FileDamage damage = ReadRecords(bytes, [&](std::string_view edit) {
    ByteReader in(edit);
    while (in.IsOk() && in.GetRemaining() > 0) {
      const uint64_t tag = ReadVarint(in);
      if (tag == 0 || tag > kPreviousLog) return false;
      seen_tags |= 1U << tag;
      if (tag == kComparator) {
        manifest.comparator = ReadSlice(in);
        continue;
      }
      // A number, or the level of a file.
      const uint64_t number = ReadVarint(in);
      if (tag == kLogNumber) manifest.log_number = number;
      if (tag == kCompactPointer) ReadSlice(in);
      if (tag == kDeletedFile) manifest.table_sizes.erase(ReadVarint(in));
      if (tag == kNewFile) {
        const uint64_t file = ReadVarint(in);
        manifest.table_sizes[file] = ReadVarint(in);
        ReadSlice(in);
        ReadSlice(in);
      }
    }
    return in.IsOk();
  });
  constexpr uint32_t kRequiredTags = 1U << kLogNumber | 1U << kNextFile | 1U << kLastSequence;
  manifest.sound = !damage.IsDamaged() && (seen_tags & kRequiredTags) == kRequiredTags;
  return manifest;
}

std::string EncodeEmptyManifest(uint64_t next_file) {
  using google::protobuf::io::CodedOutputStream;
  std::string get_body = {kComplete, kComparator, static_cast<char>(kBytewiseComparator.size())};
  get_body += kBytewiseComparator;
  get_body += {kLogNumber, 0, kLastSequence, 0, kNextFile};
  uint8_t buffer[16];
  get_body.append(buffer, CodedOutputStream::WriteVarint64ToArray(next_file, buffer));
  std::string bytes(buffer, CodedOutputStream::WriteLittleEndian32ToArray(
                                MaskCrc(ComputeCrc32c(get_body)), buffer));
  bytes += {static_cast<char>(get_body.size() - 1), 0};
  return bytes + get_body;
}

}  // namespace statefsck::ldb
