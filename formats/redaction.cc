#include "formats/redaction.h"

#include <fmt/format.h>
#include <re2/re2.h>

#include <memory>
#include <ranges>
#include <vector>

namespace statefsck {
namespace {

// The end of a name whose value is a credential. "token" is separate: see BuildPatterns().
constexpr std::string_view kSecretName =
    R"((?:passw(?:or)?d|passphrase|pwd|storepass|keypass|secret|credentials?|signature|)"
    R"((?:access|account|api|private|secret)[._-]?key(?:[._-]?id)?|account\.key\.[\w.-]+|)"
    R"((?:access|api|auth|refresh|session)token|\bsig|(?:\b|_)pass)\d*)";

constexpr std::string_view kQuote = R"((?:\\?["'])?)";

// A quoted value may contain separators, and its closing quote may have been truncated.
constexpr std::string_view kQuotedValue =
    R"((?:\\"[^"]*"?|"(?:\\.|[^"\\])*"?|'[^']*'?|\{[^}]*\})[^\s&;,)\]}]*)";

// An unquoted password may contain any punctuation. It ends at whitespace, or at a "&" or ";" that
// precedes another "name=". The group captures that delimiter.
constexpr std::string_view kUnquotedValue = R"([^\s&;]+(?:[&;][^\s&;=]*)*([\s&;]|$))";

// In each pattern, the first group is the text to keep before the credential, and the second is the
// text to keep after it.
std::vector<std::string> BuildPatterns() {
  const std::string name = fmt::format("(?:{}|token|delegation)", kSecretName);
  const std::string value = fmt::format("(?:{}|{})", kQuotedValue, kUnquotedValue);
  return {
      // A password may contain an unescaped "/" or "@". Digits before a "/" are a port.
      R"((://)(?:[^\s/:]*:(?:\d*[^\s\d/]|/)\S*|[^\s/?#]+)(@))",
      R"((%3A%2F%2F)[^\s&]+(%40))",
      R"((jdbc:oracle:\w+:)[^\s@]+(@))",
      fmt::format(R"(({}{}(?:\s+=\s+|[ \t]*(?:=>|->|=|%3D)[ \t]*)){})", name, kQuote, value),
      fmt::format(R"(((?:{}|token\\?["']){}\s*:[ \t]*){})", kSecretName, kQuote, value),
      // Hadoop's messages contain "token: Kind: ..." and "InvalidToken: ...", which are not
      // secrets.
      R"(((?:\b|_)token:[ \t]*)[^\s:(]+(\s|$))",
      // An option, on a command line or in a printed argument list.
      fmt::format(R"(((?:^|[\s\["'])--?[\w.-]*{}{},?[ \t]+)(?:{}|\S+)())", name, kQuote,
                  kQuotedValue),
      // Spark prints a property as a Scala tuple.
      fmt::format(R"((\([\w.-]*{},)\S*[^\s)](\)?))", name),
      fmt::format(R"(((?:<[\w.-]*{0}>|{0}</name>\s*<value>))[^<]+())", name),
      fmt::format(
          R"(((?:^|[^.])\bauthorization{}\s*[:=]\s*(?:(?:basic|bearer|negotiate)\s+)?)[^\r\n]+())",
          kQuote),
  };
}

std::unique_ptr<RE2> CompilePattern(const std::string& pattern) {
  RE2::Options options;
  options.set_encoding(RE2::Options::EncodingLatin1);  // The text may be invalid UTF-8.
  options.set_case_sensitive(false);
  return std::make_unique<RE2>(pattern, options);
}

}  // namespace

bool MayContainCredentials(std::string_view text) {
  return text.find_first_of("=:%<>,") != std::string_view::npos || text.starts_with('-') ||
         text.contains(" -") || text.contains("\t-") || text.contains("\n-");
}

std::string RedactCredentials(std::string_view text) {
  std::string redacted(text);
  if (!MayContainCredentials(text)) return redacted;
  // One pass over text that has no keyword, instead of one for each pattern.
  static const auto kKeywords =
      CompilePattern("@|%40|pass|pwd|secret|credential|sig|key|token|delegation|authorization");
  if (!RE2::PartialMatch(redacted, *kKeywords)) return redacted;
  static const auto kPatterns =
      BuildPatterns() | std::views::transform(CompilePattern) | std::ranges::to<std::vector>();
  for (const auto& pattern : kPatterns) RE2::GlobalReplace(&redacted, *pattern, R"(\1(hidden)\2)");
  return redacted;
}

}  // namespace statefsck
