#include "src/context/selectors.h"

#include <fmt/ranges.h>

#include <ranges>

#include "formats/text.h"
#include "formats/time.h"
#include "scanners/core/error.h"
#include "scanners/io/file.h"
#include "scanners/queries/id_list.h"

namespace statefsck {
namespace {

std::string ToUpperCase(std::string text) {
  for (char& c : text) c = static_cast<char>(std::toupper(static_cast<uint8_t>(c)));
  return text;
}

size_t ParseSizeOption(std::string_view option, const std::string& text) {
  constexpr Unit kUnits[] = {{"", 1},          {"B", 1},       {"K", 1 << 10},  {"KB", 1 << 10},
                             {"KIB", 1 << 10}, {"M", 1 << 20}, {"MB", 1 << 20}, {"MIB", 1 << 20}};
  const std::optional<int64_t> size = ParseQuantity(ToUpperCase(text), kUnits);
  if (!size) throw Error("{} {} is not a size such as 4096, 64K or 1M", option, text);
  return *size;
}

std::string ParseStateOption(const std::string& text) {
  constexpr std::array<std::string_view, 7> kStates = {"FINISHED", "SUCCEEDED", "FAILED", "KILLED",
                                                       "RUNNING",  "ACCEPTED",  "UNKNOWN"};
  std::string state = ToUpperCase(text);
  if (std::ranges::count(kStates, state) == 0)
    throw Error("--state {} is none of {}", text, fmt::join(kStates, ", "));
  return state;
}

}  // namespace

int64_t ParseTimeOption(std::string_view option, const std::string& text,
                        std::optional<int64_t> now) {
  constexpr Unit kUnits[] = {
      {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", kDayMs}, {"w", 7 * kDayMs}};
  if (const std::optional<int64_t> age = now ? ParseQuantity(text, kUnits) : std::nullopt)
    return *now - *age;
  if (const std::optional<int64_t> time = ParseTime(text)) return *time;
  throw Error("{} {} is not a time such as 2027-01-31T22:15:00Z{}", option, text,
              now ? ", or an age such as 90m, 12h, 30d or 2w" : "");
}

std::vector<std::string> ReadIdFiles(const SelectorArguments& options) {
  std::vector<std::string> texts;
  texts.reserve(options.id_files.size());
  for (const std::string& file : options.id_files)
    texts.push_back(ReadTextFile(file == "-" ? "/dev/stdin" : file));
  return texts;
}

PruneOptions ParsePruneOptions(const SelectorArguments& options,
                               std::span<const std::string> id_texts, int64_t now,
                               const std::function<bool(std::string_view)>& is_id) {
  PruneOptions prune_options{.apps = {options.users, options.queues},
                             .expired_tokens = options.expired_tokens};
  Selection& apps = prune_options.apps;
  for (const std::string& state : options.states) apps.states.push_back(ParseStateOption(state));
  for (const auto& [file, text] : std::views::zip(options.id_files, id_texts)) {
    if (!apps.ids) apps.ids.emplace();
    apps.ids->merge(ParseIdList(text, file, is_id));
  }
  if (!options.older_than.empty())
    apps.ended_before = ParseTimeOption("--older-than", options.older_than, now);
  if (!options.keep.empty()) {
    apps.keep = ParseInteger<uint32_t>(options.keep);
    if (!apps.keep) throw Error("--keep {} is not a number of apps, such as 1000", options.keep);
  }
  if (!options.trim_diagnostics.empty())
    prune_options.max_diagnostics_size =
        ParseSizeOption("--trim-diagnostics", options.trim_diagnostics);
  return prune_options;
}

std::string FormatSelectors(const SelectorArguments& options) {
  std::string formatted = options.expired_tokens ? " --expired-tokens" : "";
  for (const auto& [option, value] : {std::pair("--keep", &options.keep),
                                      {"--older-than", &options.older_than},
                                      {"--trim-diagnostics", &options.trim_diagnostics}}) {
    if (!value->empty()) formatted += fmt::format(" {} {}", option, QuoteShellArgument(*value));
  }
  for (const auto& [option, values] : {std::pair("--user", &options.users),
                                       {"--queue", &options.queues},
                                       {"--state", &options.states},
                                       {"--ids-from", &options.id_files}}) {
    for (const std::string& value : *values)
      formatted += fmt::format(" {} {}", option, QuoteShellArgument(value));
  }
  return formatted;
}

}  // namespace statefsck
