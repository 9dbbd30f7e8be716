#pragma once

#include <map>
#include <string_view>

namespace statefsck::test {

// Each target passes arbitrary bytes to a group of parsers, and aborts on a contract violation.
const std::map<std::string_view, void (*)(std::string_view)>& ListFuzzTargets();

}  // namespace statefsck::test
