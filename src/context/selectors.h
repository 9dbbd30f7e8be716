#pragma once

#include <functional>

#include "repair/core/prune_options.h"
#include "src/context/arguments.h"

// Parses command-line times, sizes and selectors. An invalid value throws an Error that names the
// option.
namespace statefsck {

// The text of each --ids-from file. Call it once: a file may be a pipe.
std::vector<std::string> ReadIdFiles(const SelectorArguments& options);

// An ISO 8601 time or, where `now` is given, an age such as "30d".
int64_t ParseTimeOption(std::string_view option, const std::string& text,
                        std::optional<int64_t> now = std::nullopt);

// `is_id` distinguishes the ids in an --ids-from file from other text.
PruneOptions ParsePruneOptions(const SelectorArguments& options,
                               std::span<const std::string> id_texts, int64_t now,
                               const std::function<bool(std::string_view)>& is_id);

std::string FormatSelectors(const SelectorArguments& options);

}  // namespace statefsck
