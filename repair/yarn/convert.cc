#include "repair/yarn/convert.h"

#include "formats/path.h"
#include "formats/yarn/protobuf_salvage.h"
#include "scanners/sources/revision_history.h"
#include "scanners/yarn/inventory_summary.h"

namespace statefsck::yarn {
namespace {

// Index in GetCanonicalPaths() of the ZooKeeper path with split index 2.
constexpr size_t kSplitIndexTwoPathIndex = 2;

class Converter {
 public:
  Converter(const Source& store, MemorySource& copy, bool with_sidecars)
      : store_(store),
        copy_(copy),
        layout_(GetLayout(copy.GetBackend())),
        with_sidecars_(with_sidecars) {}

  Backend GetBackend() const { return copy_.GetBackend(); }

  void Put(std::string_view path, std::string_view data) const {
    const bool is_znode = copy_.GetBackend() == Backend::kZooKeeper;
    const std::optional<std::string> sidecar =
        with_sidecars_ ? std::optional(MakeSidecar(data)) : std::nullopt;
    copy_.Add({.path = path,
               .type = is_znode ? NODE_ZNODE : NODE_FILE,
               .data = data,
               .sidecar = sidecar});
  }

  // The RM loads split trees regardless of its settings, and cannot list an oversized flat tree.
  template <typename Summary>
  void PutRecords(const Table<Summary>& table, bool split = false) const {
    for (const Record* record : table) {
      if (!record->IsLoaded() || record->decode_error == DecodeError::kNull) continue;
      const std::vector<std::string> canonical_paths =
          layout_.GetCanonicalPaths(GetRecordId(record->path, record->path_info));
      Put(split ? canonical_paths.at(kSplitIndexTwoPathIndex) : canonical_paths.back(),
          store_.Read(record->path).data());
    }
  }

  void PutRoots(Release writer) const {
    const bool is_znode = copy_.GetBackend() == Backend::kZooKeeper;
    for (const RequiredDirectory& root : layout_.GetLoaderTraits().roots) {
      if (root.min_release <= writer)
        copy_.Add({.path = root.path, .type = is_znode ? NODE_ZNODE : NODE_DIRECTORY});
    }
  }

  void PutLastToken(int32_t number) const {
    if (copy_.GetBackend() == Backend::kFileSystem)
      return Put(JoinPath(kTokenRoot, std::string(kMarkerPrefix) + std::to_string(number)), "");
    std::string bytes;
    AppendBigEndian(bytes, number);
    Put(kSequencePath, bytes);
  }

 private:
  const Source& store_;
  MemorySource& copy_;
  const Layout& layout_;
  bool with_sidecars_;
};

int32_t GetLastTokenSequence(const Inventory& store) {
  int32_t last_sequence = GetMaxTokenSequence(store);
  for (const Record* marker : store.markers) {
    if (marker->decode_error != DecodeError::kMissing)
      last_sequence = std::max(last_sequence, marker->path_info.number);
  }
  const Counter* sequence = FindLoaded(store.sequences);
  return std::max(last_sequence, sequence != nullptr ? static_cast<int32_t>(sequence->value) : 0);
}

void Convert(const Converter& converter, const CheckResult& check_result,
             const Settings& settings) {
  const Inventory& records = check_result.inventory;
  if (!records.WasStarted()) return;
  const auto needs_split = [&](size_t count, std::string_view typical_name) {
    return converter.GetBackend() == Backend::kZooKeeper &&
           check_result.candidates.newest > Release::k2_7 &&
           static_cast<int64_t>(count) * zookeeper::GetListingEntrySize(typical_name) >
               settings.GetReplyLimit() / 10 * 8;
  };
  converter.PutRoots(check_result.writer_releases.oldest);
  converter.Put(kVersionPath, ChooseVersion(GetLayout(converter.GetBackend()).GetLoaderTraits(),
                                            check_result.writer_releases)
                                  .SerializeAsString());
  const bool split_apps = needs_split(records.apps.size(), "application_1700000000000_10000");
  converter.PutRecords(records.apps, split_apps);
  converter.PutRecords(records.attempts, split_apps);
  converter.PutRecords(records.tokens,
                       needs_split(records.tokens.size(), "RMDelegationToken_1000000"));
  converter.PutRecords(records.epochs);
  converter.PutRecords(records.am_keys);
  converter.PutRecords(records.keys);
  converter.PutRecords(records.reservations);
  converter.PutRecords(records.proxy_ca_records);
  if (const int32_t last_sequence = GetLastTokenSequence(records); last_sequence > 0)
    converter.PutLastToken(last_sequence);
}

std::optional<std::string> FindHigherEpochInHistory(const Source& store) {
  int64_t max_epoch = ParseEpoch(store.Read(kEpochPath).data()).value_or(kEpochLimit);
  std::optional<std::string> bytes;
  const RevisionHistory history(store, [](std::string_view path) { return path == kEpochPath; });
  for (const Revision& revision : history.GetAll()) {
    const std::optional<int64_t> epoch = ParseEpoch(revision.data.value_or(""));
    if (epoch <= max_epoch || epoch >= kEpochLimit) continue;
    max_epoch = *epoch;
    bytes = *revision.data;
  }
  return bytes;
}

}  // namespace

void CopyTo(MemorySource& copy, const Source& store, const CheckResult& check_result,
            const Settings& settings, CopyOptions options) {
  const std::optional<std::string> epoch =
      options.is_historical ? FindHigherEpochInHistory(store) : std::nullopt;
  if (copy.GetBackend() != store.GetBackend()) {
    const Converter converter(store, copy, options.with_sidecars);
    Convert(converter, check_result, settings);
    if (epoch) converter.Put(kEpochPath, *epoch);
    return;
  }
  store.WalkWithMetadata("", [&](int worker, Entry entry) {
    store.RequireReadable(entry.path, entry.fault, entry.fault_detail);
    if (!options.with_sidecars) entry.sidecar.reset();
    if (store.IsOnHdfs()) entry.metadata = {};
    if (epoch && entry.path == kEpochPath) entry.data = epoch;
    if (entry.fault == FAULT_NONE && (entry.type != NODE_ABSENT || entry.sidecar))
      copy.Add(entry, worker);
  });
}

}  // namespace statefsck::yarn
