#include <gmock/gmock.h>

#include <filesystem>

#include "src/registry/registry.h"
#include "tests/support/files.h"
#include "tests/support/process.h"

namespace statefsck::test {
namespace {

// Tests expect a finding as "severity id".
TEST(FindingRegistryTest, EveryFindingIsExpectedBySomeTest) {
  std::string sources;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(GetProjectPath("tests"))) {
    if (entry.path().extension() == ".cc") sources += ReadFile(entry.path());
  }
  for (const FindingCategory& category : GetFindingCategories()) {
    for (const FindingType* type : category.types) {
      const auto is_expected = [&](const char* severity) {
        return sources.find("\"" + (severity + std::string(type->id)) + "\"") != std::string::npos;
      };
      EXPECT_TRUE(
          std::ranges::any_of(std::array{"notice ", "loss ", "unknown ", "blocker "}, is_expected))
          << type->id;
    }
  }
}

TEST(FindingRegistryTest, MatchesDocumentation) {
  EXPECT_TRUE(RunStatefsck({"explain", "--format", "markdown"}).out ==
              ReadFile(GetProjectPath("docs/findings.md")))
      << "run: statefsck explain --format markdown >docs/findings.md";
}

}  // namespace
}  // namespace statefsck::test
