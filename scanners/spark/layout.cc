#include "scanners/spark/layout.h"

#include "formats/text.h"

namespace statefsck::spark {

// "app_app-TIME-NUMBER", "driver_driver-TIME-NUMBER" or "worker_worker-TIME-HOST-PORT".
bool IsStandardName(std::string_view name) {
  const std::optional<Kind> kind = ParseKindFromName(name);
  ConsumeUntil(name, '_');
  return kind && ConsumeUntil(name, '-') == ToString(*kind) &&
         ParseInteger<uint64_t>(ConsumeUntil(name, '-')) &&
         ParseInteger<uint32_t>(name.substr(name.rfind('-') + 1));
}

namespace {

// Other programs name files "app_" too, so the prefix alone is not enough.
bool IsRecoveryDirectory(const SourceDirectory& directory, std::span<const Child> children) {
  return std::ranges::any_of(children, [&](const Child& child) {
    if (child.type != NODE_FILE || !ParseKindFromName(child.name)) return false;
    return IsStandardName(child.name) ||
           ParseRecord(directory.files->Read(JoinPath(directory.path, child.name)).data()).kind;
  });
}

}  // namespace

constexpr StoreKind kStoreKind = {.id = StoreAddress::SPARK_MASTER,
                                  .daemon_name = "Spark Master",
                                  .default_directory = "recovery",
                                  .marker_znode = kRecordsNode,
                                  .default_remote_path = "spark",
                                  .copy_guard = kCopyGuard,
                                  .contains_records = IsRecoveryDirectory};

}  // namespace statefsck::spark
