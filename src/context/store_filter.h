#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

// What --store selects, for every command.
namespace statefsck {

// In ascending order of precedence.
enum class StoreMatch : uint8_t { kNone, kSubstring, kPathComponents, kExact };

StoreMatch MatchStore(std::string_view location, std::string_view filter);

// Keeps the `results` whose `location` matches `filter` best. One that `has_error` may contain
// stores at unknown locations, so it is kept unless another matches whole path components.
template <typename Result, typename HasError>
void KeepBestMatches(std::vector<Result>& results, std::string_view filter, HasError has_error) {
  StoreMatch best = StoreMatch::kSubstring;
  for (const Result& result : results) best = std::max(best, MatchStore(result.location, filter));
  std::erase_if(results, [&](const Result& result) {
    return MatchStore(result.location, filter) < best &&
           (best > StoreMatch::kSubstring || !has_error(result));
  });
}

}  // namespace statefsck
