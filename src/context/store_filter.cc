#include "src/context/store_filter.h"

#include "formats/text.h"

namespace statefsck {

StoreMatch MatchStore(std::string_view location, std::string_view filter) {
  if (filter.empty()) return StoreMatch::kSubstring;
  if (filter.size() > 1) ConsumeSuffix(filter, "/");
  ConsumeSuffix(location, "/");
  if (location == filter) return StoreMatch::kExact;
  const auto is_separator = [&](size_t index) {
    return location[index] == '/' || location[index] == ':';
  };
  StoreMatch match = StoreMatch::kNone;
  for (size_t start = location.find(filter); start != std::string_view::npos;
       start = location.find(filter, start + 1)) {
    const size_t end = start + filter.size();
    if ((start == 0 || is_separator(start - 1) || is_separator(start)) &&
        (end == location.size() || is_separator(end))) {
      return StoreMatch::kPathComponents;
    }
    match = StoreMatch::kSubstring;
  }
  return match;
}

}  // namespace statefsck
