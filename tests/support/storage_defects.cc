// Defects in LevelDB and ZooKeeper data files.
#include <filesystem>

#include "formats/byte_reader.h"
#include "formats/checksum.h"
#include "scanners/leveldb/database_files.h"
#include "tests/support/defects.h"

namespace statefsck::test {
namespace {

using FileCorruptor = std::function<void(const std::string& file)>;
using FileSelector = std::function<std::string(const TemporaryStore&)>;

std::vector<Child> ListFiles(const TemporaryStore& store) {
  return OpenLocalDirectory(store.GetFilePath("")).List();
}

// A negative `index` counts back from the newest file.
FileSelector SelectZooKeeperFile(const char* prefix, int index) {
  return [=](const TemporaryStore& store) {
    const auto files = zookeeper::ListNumberedFiles(ListFiles(store), prefix);
    return store.GetFilePath(files.at(index < 0 ? files.size() + index : index).name);
  };
}

FileSelector SelectOldestFile(std::map<uint64_t, std::string> ldb::DatabaseFiles::* kind) {
  return [=](const TemporaryStore& store) {
    return store.GetFilePath((ldb::DatabaseFiles(ListFiles(store)).*kind).begin()->second);
  };
}

FileCorruptor MakeFileRewriter(const std::function<std::string(std::string)>& change) {
  return [=](const std::string& file) { WriteFile(file, change(ReadFile(file))); };
}

// Returns the offset of each entry in a ZooKeeper transaction log, then the end offset.
std::vector<size_t> ComputeEntryOffsets(std::string_view log) {
  std::vector<size_t> offsets = {16};
  while (const auto size = ByteReader(log.substr(offsets.back() + 8)).Read<uint32_t>()) {
    offsets.push_back(offsets.back() + 13 + size);
  }
  return offsets;
}

// Flips a bit in the last entry's digest and recomputes the entry's Adler-32 checksum.
std::string CorruptDigest(std::string log) {
  const std::vector<size_t> offsets = ComputeEntryOffsets(log);
  const size_t start = offsets.at(offsets.size() - 2);
  log = FlipBit(log, offsets.back() - 2);
  std::string checksum;
  AppendBigEndian(checksum,
                  uint64_t{ComputeAdler32(log.substr(start + 12, offsets.back() - start - 13))});
  return log.replace(start, checksum.size(), checksum);
}

}  // namespace

std::vector<Defect> ListStorageDefects() {
  const auto corrupt_file = [](const FileSelector& select_file, const FileCorruptor& corrupt) {
    return [=](const TemporaryStore& store) { corrupt(select_file(store)); };
  };
  const auto apply_both = [](const auto& first, const auto& second) {
    return [=](const TemporaryStore& store) {
      first(store);
      second(store);
    };
  };
  const FileCorruptor remove = [](const std::string& file) { std::filesystem::remove(file); };
  const FileCorruptor empty = MakeFileRewriter([](const std::string&) { return ""; });
  const FileCorruptor truncate_to_half =
      MakeFileRewriter([](const std::string& bytes) { return bytes.substr(0, bytes.size() / 2); });
  const FileCorruptor zero_fill =
      MakeFileRewriter([](const std::string& bytes) { return std::string(bytes.size(), '\0'); });
  const FileCorruptor flip_bit =
      MakeFileRewriter([](const std::string& bytes) { return FlipBit(bytes, bytes.size() / 3); });
  const FileCorruptor overwrite_bytes = MakeFileRewriter(
      [](std::string bytes) { return bytes.replace(bytes.size() / 3, 16, 16, 'x'); });
  const auto flip_bit_in_entry = [](int entry, int offset_from_end) {
    return MakeFileRewriter([=](const std::string& log) {
      return FlipBit(log, ComputeEntryOffsets(log).at(entry + 1) - offset_from_end);
    });
  };
  const FileSelector current = [](const TemporaryStore& store) {
    return store.GetFilePath("CURRENT");
  };
  const FileSelector table = SelectOldestFile(&ldb::DatabaseFiles::tables);
  const FileSelector log = SelectOldestFile(&ldb::DatabaseFiles::logs);
  const FileSelector manifest = SelectOldestFile(&ldb::DatabaseFiles::manifests);
  const FileSelector last_snapshot = SelectZooKeeperFile("snapshot", -1);
  const FileSelector first_snapshot = SelectZooKeeperFile("snapshot", 0);
  const FileSelector last_log = SelectZooKeeperFile("log", -1);
  const FileSelector first_log = SelectZooKeeperFile("log", 0);
  return {
      {"CurrentDeleted", kLevelDb, "blocker leveldb-current-missing", "none",
       corrupt_file(current, remove)},
      {"CurrentEmpty", kLevelDb, "blocker leveldb-current-damaged", "none",
       corrupt_file(current, empty)},
      {"ManifestDeleted", kLevelDb, "blocker leveldb-manifest-damaged", "none",
       corrupt_file(manifest, remove)},
      {"ManifestFlipped", kLevelDb, "blocker leveldb-manifest-damaged", "none",
       corrupt_file(manifest, flip_bit)},
      {"ManifestHalved", kLevelDb, "blocker leveldb-manifest-damaged", "none",
       corrupt_file(manifest, truncate_to_half)},
      {"TableDeleted", kLevelDb, "blocker leveldb-table-damaged", "live",
       corrupt_file(table, remove)},
      {"TableHalved", kLevelDb, "blocker leveldb-table-damaged", "live",
       corrupt_file(table, truncate_to_half)},
      {"TableWithoutFooter", kLevelDb, "blocker leveldb-table-damaged", "none",
       corrupt_file(table, MakeFileRewriter([](const std::string& bytes) {
                      return bytes.substr(0, bytes.size() - 60);
                    }))},
      {"TableFlipped",
       kLevelDb,
       "blocker leveldb-table-damaged",
       "none",
       corrupt_file(table, flip_bit),
       {},
       true},
      {"TableScratched",
       kLevelDb,
       "blocker leveldb-table-damaged",
       "live",
       corrupt_file(table, overwrite_bytes),
       {},
       true},
      {"TableNamedLdb", kLevelDb, "blocker leveldb-table-misnamed", "none",
       corrupt_file(table,
                    [](const std::string& file) {
                      std::filesystem::rename(file, file.substr(0, file.size() - 3) + "ldb");
                    })},
      {"WriteLogDeleted", kLevelDb, "loss leveldb-log-damaged", "live", corrupt_file(log, remove)},
      {"WriteLogHalved", kLevelDb, "loss leveldb-log-damaged", "live",
       corrupt_file(log, truncate_to_half)},
      {"WriteLogZeroed", kLevelDb, "loss leveldb-log-damaged", "live",
       corrupt_file(log, zero_fill)},
      {"WriteLogFlipped", kLevelDb, "loss leveldb-log-damaged", "none",
       corrupt_file(log, flip_bit)},
      {"WriteLogScratched", kLevelDb, "loss leveldb-log-damaged", "live",
       corrupt_file(log, overwrite_bytes)},
      {"WriteLogHidesABadRecord", kLevelDb, "loss app-truncated", "history",
       [=](const TemporaryStore& store) {
         store.Write(store.App("killed"), "");
         flip_bit(log(store));
       }},
      {"NewestSnapshotWithAHugeLength", kZooKeeper, "loss zookeeper-snapshot-damaged", "none",
       corrupt_file(last_snapshot, MakeFileRewriter([](std::string bytes) {
                      return bytes.replace(bytes.find("/rmstore") - 4, 1, "Z");
                    }))},
      {"NewestSnapshotHalved", kZooKeeper, "notice zookeeper-snapshot-damaged", "",
       corrupt_file(last_snapshot, truncate_to_half)},
      {"EverySnapshotFlipped", kZooKeeper, "blocker zookeeper-snapshot-damaged", "none",
       apply_both(corrupt_file(last_snapshot, flip_bit), corrupt_file(first_snapshot, flip_bit))},
      {"OnlySnapshotFlipped", kZooKeeper, "blocker zookeeper-snapshot-damaged", "live",
       apply_both(
           corrupt_file(first_log, remove),
           apply_both(corrupt_file(first_snapshot, remove),
                      corrupt_file(last_snapshot, MakeFileRewriter([](const std::string& bytes) {
                                     return FlipBit(bytes, 10);
                                   }))))},
      {"SnapshotsDeleted", kZooKeeper, "blocker zookeeper-snapshot-missing", "none",
       apply_both(corrupt_file(last_snapshot, remove), corrupt_file(last_snapshot, remove))},
      {"LogEntryFlipped", kZooKeeper, "blocker zookeeper-log-damaged", "live",
       corrupt_file(last_log, flip_bit_in_entry(5, 20))},
      {"LogEntryBeforeSnapshotFlipped", kZooKeeper, "blocker zookeeper-log-damaged", "none",
       corrupt_file(first_log, flip_bit_in_entry(5, 20))},
      {"LogEndMarkFlipped", kZooKeeper, "loss zookeeper-log-damaged", "none",
       corrupt_file(last_log, flip_bit_in_entry(5, 1))},
      {"LogZeroed", kZooKeeper, "blocker zookeeper-log-damaged", "live",
       corrupt_file(last_log, zero_fill)},
      {"LastEntryTorn", kZooKeeper, "notice zookeeper-log-torn", "",
       corrupt_file(last_log, MakeFileRewriter([](const std::string& bytes) {
                      return bytes.substr(0, ComputeEntryOffsets(bytes).back() - 5);
                    }))},
      {"EntriesAfterSnapshotMissing", kZooKeeper, "loss zookeeper-log-missing", "live",
       [=](const TemporaryStore& store) {
         const std::string bytes = ReadFile(last_log(store));
         const std::vector<size_t> offsets = ComputeEntryOffsets(bytes);
         WriteFile(last_log(store), bytes.substr(0, offsets[0]) + bytes.substr(offsets[2]));
       }},
      {"DigestWrong", kZooKeeper, "loss zookeeper-digest-mismatch", "live",
       corrupt_file(last_log, MakeFileRewriter(CorruptDigest))},
      {"LogsDeleted", kZooKeeper, "notice zookeeper-snapshot-alone", "",
       apply_both(corrupt_file(last_log, remove), corrupt_file(last_log, remove))},
  };
}

}  // namespace statefsck::test
