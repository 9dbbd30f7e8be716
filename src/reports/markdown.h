#pragma once

#include <span>

#include "scanners/core/finding_type.h"

namespace statefsck {

// Prints the finding types as the Markdown page docs/findings.md.
void PrintReferencePage(std::span<const FindingCategory> categories);

}  // namespace statefsck
