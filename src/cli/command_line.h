#pragma once

#include <CLI/CLI.hpp>

namespace statefsck {

// Every command and option, with its help. The manual page and the completions are generated from
// it.
class CommandLine {
 public:
  CommandLine();

  // Runs the command that `argv` names, and returns its exit code.
  int Run(int argc, char** argv);

 private:
  using StringList = std::vector<std::string>;

  // Returns the subcommand, and the arguments that `run` receives once it has been parsed.
  template <typename Arguments>
  std::pair<CLI::App&, Arguments&> AddCommand(const char* name, int (*run)(const Arguments&),
                                              const char* description, const StringList& examples,
                                              StringList formats = {"text", "json"});
  CLI::App& AddSubcommand(const char* name, std::function<int()> run, const char* description,
                          const StringList& examples);

  void AddCheck();
  void AddRepair();
  void AddPrune();
  void AddApply();
  void AddUndo();
  void AddList();
  void AddShow();
  void AddStats();
  void AddTimeline();
  void AddDiff();
  void AddCopy();
  void AddHelpCommands();

  CLI::App app_{"fsck for the recovery state of a YARN ResourceManager or a Spark Master",
                "statefsck"};
  std::function<int()> selected_command_;
};

}  // namespace statefsck
