#pragma once

#include <functional>
#include <set>
#include <string>

namespace statefsck {

// Parses a file with one or more ids per line, or a table with an id column. An id that is only
// part of a cell is not accepted. Throws an Error with the line number if a line is ambiguous.
std::set<std::string, std::less<>> ParseIdList(std::string_view text, const std::string& file,
                                               const std::function<bool(std::string_view)>& is_id);

}  // namespace statefsck
