#include "src/commands/confirmation.h"

#include <fmt/ranges.h>
#include <spdlog/spdlog.h>
#include <unistd.h>

#include <boost/filesystem/operations.hpp>
#include <iostream>
#include <set>

#include "formats/digest.h"
#include "formats/text.h"
#include "repair/core/error.h"
#include "repair/core/plan.h"
#include "scanners/core/finding_types.h"

namespace statefsck {

std::string DescribeDaemons(const Store& store) {
  return fmt::format("every {}{}", store.GetDaemonName(),
                     store.ensemble ? " and ZooKeeper server" : "");
}

ConfirmationCallback MakeConfirmation(const Store& store, const WriteArguments& options) {
  return [location = store.location, daemons = DescribeDaemons(store), yes = options.yes] {
    if (yes) return;
    if (isatty(STDIN_FILENO) == 0) {
      throw WriteRefusedError(
          "nothing shows that {} is stopped, standbys included. Stop them, then add --yes",
          daemons);
    }
    std::fflush(stdout);
    std::cerr << fmt::format("Is {} that uses {} stopped, standbys included? [y/N] ", daemons,
                             EscapeControlCharacters(location));
    std::string response;
    std::getline(std::cin, response);
    if (response != "y" && response != "Y" && response != "yes")
      throw WriteRefusedError("nothing was written");
  };
}

void RequireWithinMaxLoss(const Plan& plan, const WriteArguments& options,
                          const std::string& command, bool is_saved) {
  Loss loss_limit = LOSS_NONE;
  while (ToString(loss_limit) != options.max_loss) loss_limit = static_cast<Loss>(loss_limit + 1);
  const Loss loss = GetUnrequestedLoss(plan);
  if (loss <= loss_limit) return;
  std::string advice = "To allow them";
  if (const std::string alternatives = FormatAlternatives(plan); !alternatives.empty()) {
    advice =
        fmt::format("To keep the apps whose queue is unknown, {}{} ; or, to allow the loss",
                    is_saved ? "plan again with" : "name each queue: " + command, alternatives);
  }
  throw WriteRefusedError(
      "the plan has steps that lose `{}`, above --max-loss {}. {}: {} --max-loss {}",
      ToString(loss), ToString(loss_limit), advice, command, ToString(loss));
}

std::string FormatAlternatives(const Plan& plan) {
  std::set<std::string> alternatives;
  for (const Step& step : plan.steps()) {
    if (step.has_alternative()) alternatives.insert(" " + step.alternative());
  }
  return fmt::format("{}", fmt::join(alternatives, ""));
}

std::string FormatMaxLoss(const Plan& plan, const WriteArguments& options) {
  const Loss loss = GetUnrequestedLoss(plan);
  if (loss == LOSS_LIVE) return " --max-loss live";
  return loss == LOSS_NONE && options.max_loss == "none" ? " --max-loss none" : "";
}

std::string FormatWriteOptions(const WriteArguments& options) {
  return FormatOption("--journal", options.journal) + (options.yes ? " --yes" : "");
}

JournalDirectory GetJournalDirectory(const Store& store, const WriteArguments& options) {
  if (!options.journal.empty()) return JournalDirectory(options.journal);
  std::optional<JournalDirectory> directory = JournalDirectory::FindDefault(store.address);
  if (!directory) throw Error("there is no home directory for the journal; give --journal DIR");
  return std::move(*directory);
}

Command MakeCommand(const std::vector<std::string>& arguments, const std::string& line) {
  std::string digests;
  for (const std::string& argument : arguments) digests += ComputeSha256(argument);
  Command command;
  command.set_fingerprint(ComputeSha256(digests));
  command.set_line(line);
  boost::system::error_code error;  // The working directory may have been deleted.
  command.set_working_directory(boost::filesystem::current_path(error).string());
  return command;
}

bool ReportUnfinishedRun(const Store& store, const std::string& journal_directory,
                         const CommandContext& context, Findings& findings) {
  try {
    const auto unfinished = FindUnfinishedRun(store.address, journal_directory);
    if (!unfinished) return false;
    findings.AddFinding(kRunUnfinished, "",
                        DescribeUnfinishedRun(*unfinished, context.FormatAccessOptions(store)));
    return true;
  } catch (const std::exception& error) {
    spdlog::warn("cannot tell whether a run is unfinished: {}",
                 EscapeControlCharacters(error.what()));
    return false;
  }
}

}  // namespace statefsck
