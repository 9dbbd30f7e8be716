// A valid database is read through the LevelDB library. Otherwise every table and log is salvaged,
// and the newest write of each key is used.
#include "scanners/leveldb/database_files.h"

#include <mutex>

#include "formats/leveldb/record_log.h"
#include "formats/leveldb/table.h"
#include "formats/text.h"
#include "scanners/core/error.h"
#include "scanners/core/parallel.h"
#include "scanners/io/file.h"
#include "scanners/leveldb/database_source.h"
#include "scanners/leveldb/finding_types.h"
#include "scanners/sources/memory.h"
#include "scanners/sources/revision_history.h"

namespace statefsck::ldb {
namespace {

const StorageRepair kLosslessRewrite{.reason =
                                         "Write the database again from its tables and logs."};
const StorageRepair kRewriteWithoutFile{LOSS_LIVE,
                                        "Write the database again without it. Which records it "
                                        "held cannot be told."};
const StorageRepair kRewriteWithoutManifest{
    LOSS_LIVE,
    "Write the database again from its tables and logs. Without a "
    "manifest, nothing shows that they are all there."};

std::string DescribeDamage(const FileDamage& damage) {
  if (!damage.LosesData())
    return fmt::format("Has {}, which can be corrected.",
                       FormatCount(damage.corrected_bits, "flipped bit"));
  if (damage.lost_bytes == 0) return "Is truncated.";
  return fmt::format("{} cannot be read{}.", FormatCount(damage.lost_bytes, "byte"),
                     damage.cut ? ", and its end is missing" : "");
}

StorageRepair ChooseRepair(const FileDamage& damage) {
  if (!damage.LosesData()) return kLosslessRewrite;
  return {LOSS_LIVE,
          "Write the database again from what is intact. Which records the rest held "
          "cannot be told."};
}

std::function<void(const RevisionVisitor&)> MakeRevisionWalker(const SourceDirectory& directory,
                                                               const DatabaseFiles& files) {
  return [directory, files](const RevisionVisitor& visit) {
    const KeyWriteCallback on_write = [&](const KeyWrite& write) {
      visit({.path = write.key,
             .number = static_cast<int64_t>(write.sequence),
             .data = write.value,
             .deleted = !write.value},
            nullptr);
    };
    const std::vector<std::pair<uint64_t, std::string>> tables(files.tables.begin(),
                                                               files.tables.end());
    ParallelFor(tables.size(), 1, [&](int /*worker*/, size_t i) {
      SalvageTable(directory.Open(tables[i].second)->GetBytes(), on_write);
    });
    for (const auto& [number, name] : files.logs)
      ReadWriteLog(directory.Open(name)->GetBytes(), on_write);
  };
}

class DatabaseVerifier {
 public:
  explicit DatabaseVerifier(const SourceDirectory& directory)
      : directory_(directory), files_(directory.List()) {}

  Storage Run() {
    storage_.history = MakeRevisionWalker(directory_, files_);
    ReadManifest();
    if (manifest_) RetainListedFiles();
    std::vector<std::string> split_keys = VerifyTables();
    for (const auto& [number, name] : files_.logs) {
      const FileDamage damage =
          ReadWriteLog(directory_.Open(name)->GetBytes(), [](const KeyWrite&) {});
      if (!damage.IsDamaged()) continue;
      AddFinding(kLevelDbLogDamaged, name, DescribeDamage(damage), ChooseRepair(damage)).severity =
          Severity::kLoss;
    }
    if (!storage_.findings.Has(Severity::kBlocker)) {
      leveldb::Status status;
      storage_.entries = DatabaseSource::TryOpen(directory_, std::move(split_keys), status);
      if (!storage_.entries)
        AddFinding(kLevelDbManifestDamaged, "CURRENT", status.ToString() + ".", kLosslessRewrite);
    }
    if ((!manifest_ || out_of_date_) && !storage_.findings.GetAll().empty() &&
        !ContainsEveryWrite()) {
      storage_.findings.GetAll().front().rewrite = kRewriteWithoutManifest;
    }
    if (!storage_.findings.GetAll().empty())
      storage_.daemon_view = std::exchange(storage_.entries, Salvage());
    const Descriptor lock(
        directory_.local.empty() ? -1 : open((directory_.local + "/LOCK").c_str(), kOpenToRead));
    if (lock && IsLockedByOthers(*lock, false) == true)
      storage_.findings.AddFinding(kLevelDbLocked, "LOCK", "Is held.");
    return std::move(storage_);
  }

 private:
  Finding& AddFinding(const FindingType& type, std::string_view name, std::string message,
                      const StorageRepair& rewrite) {
    Finding& finding = storage_.findings.AddFinding(type, name, std::move(message));
    finding.rewrite = rewrite;
    return finding;
  }

  void ReadManifest() {
    std::string name = files_.manifests.empty() ? "" : files_.manifests.rbegin()->second;
    if (!files_.has_current) {
      if (files_.tables.empty() && files_.logs.empty()) return;
      AddFinding(kLevelDbCurrentMissing, "CURRENT", "Does not exist.", kLosslessRewrite).severity =
          Severity::kLoss;
    } else {
      const auto current = directory_.Open("CURRENT");
      std::string_view manifest_name = current->GetBytes();
      const bool ends_with_newline = ConsumeSuffix(manifest_name, "\n");
      if (ends_with_newline && std::ranges::any_of(files_.manifests, [&](const auto& file) {
            return file.second == manifest_name;
          })) {
        name = manifest_name;
      } else if (ends_with_newline && files_.manifests.empty()) {
        AddFinding(kLevelDbManifestDamaged, TruncateUtf8(manifest_name, 40), "Does not exist.",
                   kLosslessRewrite);
      } else {
        AddFinding(kLevelDbCurrentDamaged, "CURRENT", "Does not name a manifest.",
                   kLosslessRewrite);
      }
    }
    if (name.empty()) return;
    manifest_ = ParseManifest(directory_.Open(name)->GetBytes());
    if (manifest_->sound && manifest_->comparator != kBytewiseComparator) {
      throw UnsupportedStoreError("{} is a LevelDB database with a key order of its own",
                                  directory_.display_path);
    }
    if (manifest_->sound) return;
    manifest_.reset();
    if (files_.has_current)
      AddFinding(kLevelDbManifestDamaged, name, "Is damaged or truncated.", kLosslessRewrite);
  }

  // Files not listed in the manifest are obsolete after a compaction; the library deletes them.
  void RetainListedFiles() {
    const uint64_t log = manifest_->log_number;
    const bool is_log_missing =
        log != 0 ? !files_.logs.contains(log) : files_.logs.empty() && !files_.tables.empty();
    // A manifest truncated at a record boundary parses as valid, but references a deleted log.
    if (files_.tables.upper_bound(log) != files_.tables.end() && !files_.logs.contains(log) &&
        !manifest_->table_sizes.contains(files_.tables.rbegin()->first) && files_.has_current) {
      AddFinding(kLevelDbManifestDamaged, files_.manifests.rbegin()->second,
                 "Is out of date, so the RM would delete newer tables.", kLosslessRewrite)
          .severity = Severity::kLoss;
      out_of_date_ = true;
      return;
    }
    if (is_log_missing) {
      AddFinding(kLevelDbLogDamaged, fmt::format("{:06}.log", log), "Does not exist.",
                 kRewriteWithoutFile)
          .severity = Severity::kLoss;
    }
    for (const auto& [number, size] : manifest_->table_sizes) {
      if (files_.tables.contains(number)) continue;
      AddFinding(kLevelDbTableDamaged, fmt::format("{:06}.sst", number), "Does not exist.",
                 kRewriteWithoutFile);
    }
    std::erase_if(files_.tables,
                  [&](const auto& file) { return !manifest_->table_sizes.contains(file.first); });
    std::erase_if(files_.logs, [&](const auto& file) { return file.first < log; });
  }

  std::vector<std::string> VerifyTables() {
    const std::vector<std::pair<uint64_t, std::string>> tables(files_.tables.begin(),
                                                               files_.tables.end());
    std::vector<std::string> split_keys;
    std::vector<uint8_t> is_valid(tables.size());
    std::mutex result_mutex;
    ParallelFor(tables.size(), 4, [&](int /*worker*/, size_t i) {
      const auto& [number, name] = tables[i];
      const auto file = directory_.Open(name);
      // The library finds the footer by the size in the manifest.
      const bool is_listed = manifest_ && manifest_->table_sizes.contains(number);
      const size_t size = is_listed ? manifest_->table_sizes.at(number) : file->GetBytes().size();
      std::vector<std::string> keys;
      is_valid[i] = VerifyTable(file->GetBytes().substr(0, size), keys) ? 1 : 0;
      const std::scoped_lock lock(result_mutex);
      std::ranges::move(keys, std::back_inserter(split_keys));
    });
    // In table order, so that the plan does not depend on thread scheduling.
    for (size_t i = 0; i < tables.size(); ++i) {
      const std::string& name = tables[i].second;
      if (is_valid[i] == 0) {
        const FileDamage damage =
            SalvageTable(directory_.Open(name)->GetBytes(), [](const KeyWrite&) {});
        AddFinding(kLevelDbTableDamaged, name,
                   damage.IsDamaged() ? DescribeDamage(damage) : "Its index is damaged.",
                   ChooseRepair(damage));
      } else if (name.ends_with(".ldb")) {
        AddFinding(kLevelDbTableMisnamed, name, "Hadoop looks for an .sst file.", kLosslessRewrite);
      }
    }
    return split_keys;
  }

  // Sequence numbers start at 1, and the newest writes are in a log. A compaction leaves sequence
  // gaps in its tables, so with several compacted tables a missing one may be undetectable.
  bool ContainsEveryWrite() const {
    struct SequenceRange {
      uint64_t first = UINT64_MAX, last = 0, count = 0;
    };
    std::vector<SequenceRange> spans;
    const KeyWriteCallback record_sequence = [&](const KeyWrite& write) {
      SequenceRange& span = spans.back();
      span = {std::min(span.first, write.sequence), std::max(span.last, write.sequence),
              span.count + 1};
    };
    for (const auto& [number, name] : files_.tables) {
      spans.emplace_back();
      SalvageTable(directory_.Open(name)->GetBytes(), record_sequence);
    }
    for (const auto& [number, name] : files_.logs) {
      spans.emplace_back();
      ReadWriteLog(directory_.Open(name)->GetBytes(), record_sequence);
    }
    std::erase_if(spans, [](const SequenceRange& span) { return span.count == 0; });
    std::ranges::sort(spans, {}, &SequenceRange::first);
    uint64_t max_sequence = 0;
    int compacted_count = 0;
    for (const SequenceRange& span : spans) {
      if (span.first > max_sequence + 1) return false;
      max_sequence = std::max(max_sequence, span.last);
      if (span.count <= span.last - span.first) ++compacted_count;
    }
    return !files_.logs.empty() && compacted_count <= 1;
  }

  std::shared_ptr<const Source> Salvage() const {
    const RevisionHistory history(*CreateSubtree(
        {.entries = nullptr, .history = MakeRevisionWalker(directory_, files_)}, ""));
    const std::span<const Revision> writes = history.GetAll();
    auto source = std::make_shared<MemorySource>(Backend::kLevelDb);
    for (size_t i = 0; i < writes.size(); ++i) {
      if (!writes[i].deleted && (i + 1 == writes.size() || writes[i + 1].path != writes[i].path))
        source->Add({.path = writes[i].path, .type = NODE_FILE, .data = writes[i].data});
    }
    source->Finalize();
    return source;
  }

  const SourceDirectory& directory_;
  DatabaseFiles files_;
  std::optional<Manifest> manifest_;
  bool out_of_date_ = false;
  Storage storage_;
};

}  // namespace

DatabaseFiles::DatabaseFiles(const std::vector<Child>& children) {
  for (const Child& child : children) {
    std::string_view name = child.name;
    has_current = has_current || name == "CURRENT";
    is_rocksdb = is_rocksdb || name == "IDENTITY" || name.starts_with("OPTIONS-");
    std::map<uint64_t, std::string>* files_by_number = nullptr;
    if (Consume(name, "MANIFEST-")) {
      files_by_number = &manifests;
    } else if (ConsumeSuffix(name, ".log")) {
      files_by_number = &logs;
    } else if (ConsumeSuffix(name, ".sst") || ConsumeSuffix(name, ".ldb")) {
      files_by_number = &tables;
    }
    const std::optional<uint64_t> number = ParseInteger<uint64_t>(name);
    // If a table exists as both ".sst" and ".ldb", use ".sst".
    if (files_by_number != nullptr && number)
      (*files_by_number)[*number] = std::max((*files_by_number)[*number], child.name);
  }
}

uint64_t DatabaseFiles::GetMaxFileNumber() const {
  uint64_t max_number = 0;
  for (const auto* files_by_number : {&tables, &logs, &manifests}) {
    if (!files_by_number->empty())
      max_number = std::max(max_number, files_by_number->rbegin()->first);
  }
  return max_number;
}

Storage OpenDatabase(const SourceDirectory& directory) { return DatabaseVerifier(directory).Run(); }

// Uses an open file description lock, so closing another descriptor of the file does not release
// it. It conflicts with the process-wide fcntl lock that LevelDB takes.
std::expected<bool, std::string> IsLockedByOthers(int file, bool acquire) {
  struct flock lock{};
  lock.l_type = F_WRLCK;
  if (fcntl(file, acquire ? F_OFD_SETLK : F_OFD_GETLK, &lock) == 0)
    return !acquire && lock.l_type != F_UNLCK;
  if (acquire && (errno == EAGAIN || errno == EACCES)) return true;
  return std::unexpected(GetErrnoMessage());
}

}  // namespace statefsck::ldb
