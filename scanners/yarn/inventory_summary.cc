#include "scanners/yarn/inventory_summary.h"

#include <unordered_map>

#include "scanners/yarn/app_view.h"

namespace statefsck::yarn {

AppCounts CountApps(const Inventory& store) {
  AppCounts counts;
  for (const AppRecordGroup& group : store.groups) {
    const AppView view(group);
    if (view.app == nullptr && view.attempts.empty()) continue;
    ++counts.all;
    const AppRunState run_state = view.GetRunState();
    if (run_state == AppRunState::kRunning) ++counts.running;
    if (run_state == AppRunState::kUnknown) ++counts.unknown;
  }
  return counts;
}

int64_t GetMaxContainerEpoch(const Inventory& store) {
  int64_t max_value = -1;
  for (const Attempt* attempt : store.attempts) {
    // Skip corrupt records: a flipped bit in a container id must not raise the epoch.
    if (attempt->IsDecoded() && attempt->checksum != Checksum::kFails) {
      max_value = std::max<int64_t>(max_value, attempt->epoch);
    }
  }
  return max_value;
}

int32_t GetMaxTokenSequence(const Inventory& store) {
  int32_t max_value = 0;
  for (const Token* token : store.tokens) {
    if (token->IsLoaded()) max_value = std::max(max_value, token->path_info.number);
  }
  return max_value;
}

std::string_view FindCommonAcl(const Inventory& store) {
  std::unordered_map<std::string_view, size_t> counts;
  // Consecutive records usually share one ACL pointer, which saves the map lookup.
  const std::string_view* previous_acl = nullptr;
  size_t* count = &counts[""];
  store.ForEachRecord([&](const Record& record) {
    if (record.acl != previous_acl) count = &counts[record.acl != nullptr ? *record.acl : ""];
    previous_acl = record.acl;
    ++*count;
  });
  const auto most_common = std::ranges::max_element(
      counts, {}, [](const auto& item) { return std::pair(item.second, item.first); });
  return most_common->first;
}

// The version distinguishes 2.7 from later releases, but one flipped bit changes it, so records and
// directories take precedence. Only the proxy CA distinguishes 3.3 from earlier releases.
Releases FindWriterReleases(const Inventory& store) {
  Release oldest = Release::k2_7;
  store.ForEachRecord([&](const auto& record) {
    if (record.path_info.is_canonical && record.path_info.kind != Kind::kFatalStray) {
      oldest = std::max(oldest, record.path_info.min_release);
    }
    if constexpr (requires { record.newer_than_2_7; }) {
      if (record.is_complete && record.newer_than_2_7) oldest = std::max(oldest, Release::k2_10);
    }
  });
  const Version* version = FindLoaded(store.versions);
  const bool versioned =
      version != nullptr && version->is_complete && version->checksum != Checksum::kFails;
  if (versioned && version->minor_number == store.layout->GetLoaderTraits().minor_version) {
    oldest = std::max(oldest, Release::k2_10);
  }
  const bool was_used = std::ranges::any_of(store.apps, &Record::is_complete) ||
                        (versioned && FindLoaded(store.am_keys) != nullptr);
  if (oldest >= Release::k3_3 || !was_used || !store.first_unreadable_path.empty())
    return MakeReleasesSince(oldest);
  return {oldest, oldest == Release::k2_7 ? Release::k2_7 : Release::k3_2};
}

}  // namespace statefsck::yarn
