#include "formats/text.h"

#include <gmock/gmock.h>

#include "formats/path.h"
#include "formats/time.h"
#include "tests/support/process.h"

namespace statefsck::test {
namespace {

TEST(EscapeControlCharactersTest, EscapesOnlyControlCharactersAndInvalidUtf8) {
  EXPECT_EQ(EscapeControlCharacters("a\x1b[2J\n\xff\xc2\x9b\u202e 用户"),
            R"(a\x1b[2J\n\xff\xc2\x9b\xe2\x80\xae 用户)");
  EXPECT_EQ(ComputeDisplayWidth("a用户"), 5);
}

TEST(QuoteShellArgumentTest, RoundTripsThroughShell) {
  for (const std::string argument : {"", "a b", "it's", "$(echo x)", "`x`;*", "a\nb"}) {
    EXPECT_EQ(RunProgram({"sh", "-c", "printf %s. " + QuoteShellArgument(argument)}).out,
              argument + ".");
  }
}

TEST(ParseTimeTest, ParsesCommonIso8601Forms) {
  for (const char* text : {"2027-01-02", "2027-01-02T00:00", "2027-01-02 00:00:00",
                           "2027-01-02T01:00+01:00", "2027-01-01T19:00:00.000-05:00"}) {
    EXPECT_EQ(ParseTime(text), 1798848000000) << text;
  }
  EXPECT_EQ(ParseTime("01/02/2027"), std::nullopt);
  EXPECT_EQ(FormatTime(1798848000999), "2027-01-02T00:00:00Z");
}

TEST(IsContainedPathTest, RejectsPathTraversalAndNonCanonicalPaths) {
  EXPECT_TRUE(IsContainedPath("a/..b/c"));
  for (const char* path : {"", "/a", "a/../b", "..", "a/", "a/./b"})
    EXPECT_FALSE(IsContainedPath(path)) << path;
}

}  // namespace
}  // namespace statefsck::test
