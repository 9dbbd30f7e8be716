#include "scanners/sources/revision_history.h"
#include "src/commands/commands.h"
#include "src/registry/registry.h"

namespace statefsck {
namespace {

std::vector<RecordDetail> ReadHistory(const Store& store, const Driver& driver,
                                      const ShowArguments& options) {
  const RevisionHistory history(RequireHistory(store, "--history"), [&](std::string_view path) {
    return driver.MatchesRecordId(options.record_id, path);
  });
  const Backend backend = store.source->GetBackend();
  std::vector<RecordDetail> details;
  for (const Revision& revision : history.GetAll()) {
    std::optional<RecordDetail> detail =
        driver.DecodeRecord({.path = revision.path,
                             .type = backend == Backend::kZooKeeper ? NODE_ZNODE : NODE_FILE,
                             .data = revision.data},
                            options.show_secrets);
    if (!detail) continue;
    if (!revision.data) detail = {detail->kind, detail->id, detail->path};
    detail->revision_info = {FormatRevisionNumber(revision, backend), revision.time,
                             revision.deleted};
    details.push_back(std::move(*detail));
  }
  return details;
}

}  // namespace

int RunShow(const ShowArguments& options) {
  StoreArguments store_options = options;
  store_options.deleted = options.history;
  const CommandContext context(store_options);
  const Store store = context.OpenStoreForQuery();
  const std::unique_ptr<Driver> driver = CreateDriver(context, store);
  const std::vector<RecordDetail> details =
      options.history ? ReadHistory(store, *driver, options)
                      : driver->DecodeRecords(options.record_id, options.show_secrets);
  if (details.empty()) {
    throw Error("{} has no record {}; `statefsck list` gives the ids{}", store.location,
                options.record_id,
                store.source->HasHistory() && !options.history
                    ? ", and --history shows one that was deleted"
                    : "");
  }
  MakeReporter(options)->PrintDetails(details);
  return 0;
}

}  // namespace statefsck
