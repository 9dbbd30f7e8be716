#include "scanners/yarn/rule_context.h"

#include <fmt/format.h>

#include "scanners/yarn/app_view.h"

namespace statefsck::yarn {
namespace {

std::string FormatAppLabel(const AppLabel& app) {
  return fmt::format("{}{}{}, {}.", app.name.empty() ? "App" : fmt::format("\"{}\"", app.name),
                     app.user.empty() ? "" : " by " + app.user,
                     app.queue.empty() ? "" : " in queue " + app.queue, app.activity);
}

}  // namespace

void FindingBuilder::SetBlockingReleases(Releases releases, Severity otherwise) {
  const Releases stopped = releases & candidates_;
  if (releases.Has(candidates_.newest)) {
    finding_.severity = Severity::kBlocker;
  } else if (stopped.empty()) {
    finding_.severity = otherwise;
  } else {
    finding_.severity = Severity::kLoss;
    finding_.message +=
        fmt::format(" This would stop Hadoop {}; name yours with --hadoop.", ToString(stopped));
  }
}

FindingBuilder RuleContext::AddFinding(const FindingType& type, std::string_view path,
                                       std::string message) const {
  return {findings.AddFinding(type, path, std::move(message)), candidates};
}

FindingBuilder RuleContext::AddFinding(const FindingType& type, AppId app, std::string_view path,
                                       std::string message) const {
  if (app == AppId()) return AddFinding(type, path, std::move(message));
  AppLabel label = AppView(store.FindAppGroup(app)).BuildLabel();
  Finding& finding = findings.AddFinding(type, path, FormatAppLabel(label) + " " + message);
  finding.app = std::move(label);
  return {finding, candidates};
}

std::string DescribeDecodeError(const Record& record) {
  if (record.decode_error == DecodeError::kLost) return "A block of it is lost.";
  if (record.decode_error == DecodeError::kCorruptBlock)
    return "Every replica of a block of it is damaged.";
  if (record.decode_error == DecodeError::kNotAFile) return "Is not a regular file.";
  if (record.decode_error == DecodeError::kNull) return "Has null data.";
  if (record.size == 0) return "Is empty.";
  if (record.decode_error == DecodeError::kZeroed)
    return fmt::format("Holds {}.", FormatCount(record.size, "zero byte"));
  if (record.decode_error == DecodeError::kTruncated)
    return fmt::format("Truncated after {}.", FormatCount(record.size, "byte"));
  if (record.error_offset >= record.size) {
    return fmt::format("Does not hold a valid record in its {}.", FormatCount(record.size, "byte"));
  }
  return fmt::format("Does not parse past byte {} of {}.", FormatInteger(record.error_offset),
                     FormatInteger(record.size));
}

}  // namespace statefsck::yarn
