#pragma once

#include <string>

#include "scanners/core/finding.h"
#include "scanners/core/record_table.h"

namespace statefsck {

// Escapes control characters and HTML metacharacters, for element content or an attribute value.
std::string EscapeHtml(std::string_view text);

// Renders the timeline and usage charts as HTML, whose size is independent of the store size.
std::string RenderCharts(const RecordTable& listing, const Findings& findings);

}  // namespace statefsck
