// One test suite per store, with a test case for the verdict and one for each finding type.
#include <fmt/format.h>

#include <iostream>
#include <pugixml.hpp>

#include "formats/text.h"
#include "src/reports/report.h"

namespace statefsck {
namespace {

constexpr size_t kMaxFindingsPerCase = 100;

std::string FormatFindingLines(std::span<const Finding* const> group) {
  std::string lines;
  for (const Finding* finding : group.first(std::min(group.size(), kMaxFindingsPerCase)))
    lines += EscapeControlCharacters(finding->path + ": " + finding->message) + "\n";
  if (group.size() > kMaxFindingsPerCase)
    lines += fmt::format("... and {} more\n", FormatInteger(group.size() - kMaxFindingsPerCase));
  return lines + fmt::format("Remedy: {}\n", group.front()->type->remedy);
}

void AddCases(const StoreReport& report, pugi::xml_node suite) {
  // `result` is the name of the JUnit result element, or null for a passing test case.
  const auto add_test_case = [&](std::string_view name, const char* result, std::string_view type,
                                 std::string_view message, const std::string& text) {
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = suite.attribute("name").value();
    test.append_attribute("name") = std::string(name).c_str();
    pugi::xml_node detail = test.append_child(result != nullptr ? result : "system-out");
    if (result != nullptr)
      detail.append_attribute("message") = EscapeControlCharacters(message).c_str();
    if (!type.empty() && result != nullptr)
      detail.append_attribute("type") = std::string(type).c_str();
    detail.text() = text.c_str();
  };
  if (!report.error.empty()) return add_test_case("read", "error", "unknown", report.error, "");
  add_test_case("read", nullptr, "", "",
                fmt::format("{}\n{}\n{}\n", report.DescribeVerdict(),
                            EscapeControlCharacters(report.DescribeStore()),
                            EscapeControlCharacters(report.DescribeAssumptions())));
  for (const std::vector<const Finding*>& group : GroupByType(report.findings)) {
    const Finding& first = *group.front();
    add_test_case(first.type->id, first.severity >= report.fail_on ? "failure" : nullptr,
                  ToString(first.severity), first.type->effect, FormatFindingLines(group));
  }
  for (const std::vector<const Finding*>& group : GroupByType(report.ignored))
    add_test_case(group.front()->type->id, "skipped", "", "Ignored with --ignore.",
                  FormatFindingLines(group));
}

class JunitReporter : public VerdictReporter {
 public:
  void PrintStores(std::span<const StoreReport> reports) override {
    pugi::xml_document document;
    pugi::xml_node test_suites = document.append_child("testsuites");
    test_suites.append_attribute("name") = "statefsck";
    for (const StoreReport& report : reports) {
      pugi::xml_node suite = test_suites.append_child("testsuite");
      suite.append_attribute("name") = EscapeControlCharacters(report.location).c_str();
      AddCases(report, suite);
      AddCounts(suite);
      suite.append_attribute("skipped") = suite.select_nodes(".//skipped").size();
    }
    AddCounts(test_suites);
    document.save(std::cout, "  ");
  }

 private:
  static void AddCounts(pugi::xml_node node) {
    node.append_attribute("tests") = node.select_nodes(".//testcase").size();
    node.append_attribute("failures") = node.select_nodes(".//failure").size();
    node.append_attribute("errors") = node.select_nodes(".//error").size();
  }
};

}  // namespace

std::unique_ptr<VerdictReporter> MakeJunitReporter() { return std::make_unique<JunitReporter>(); }

}  // namespace statefsck
