#include "src/cli/manual.h"

#include <fmt/ranges.h>

#include "formats/text.h"
#include "src/registry/registry.h"

namespace statefsck {
namespace {

std::vector<const CLI::App*> ListCommands(const CLI::App& app) {
  return app.get_subcommands([](const CLI::App*) { return true; });
}

std::string EscapeRoff(std::string_view text) {
  std::string roff = "\\&";
  for (const char c : text) roff += c == '-' ? "\\-" : (c == '\n' ? "\n\\&" : std::string(1, c));
  return roff;
}

// CLI11 gives a choice as ":{a,b}".
std::string FormatOptionType(const CLI::Option& option) {
  const std::string type = option.get_expected_min() == 0 ? "" : option.get_type_name();
  return type.starts_with(':') ? type.substr(1) : type;
}

std::string ListOptionValues(const CLI::Option& option) {
  std::string values = FormatOptionType(option);
  if (values == "FINDING_ID" || option.get_name() == "FINDING_ID") {
    values.clear();
    for (const FindingCategory& category : GetFindingCategories()) {
      for (const FindingType* type : category.types) values.append(type->id) += ' ';
    }
    return values;
  }
  std::ranges::replace(values, ',', ' ');
  return values.starts_with('{') ? values.substr(1, values.size() - 2) : "";
}

// If the word list is empty, the shell completes a file name.
void PrintBashCompletion(const CLI::App& app) {
  std::string commands, cases;
  for (const CLI::App* command : ListCommands(app)) {
    const std::string& name = command->get_name();
    commands += name + " ";
    std::string options, operands;
    for (const CLI::Option* option : command->get_options()) {
      if (option->get_positional()) {
        operands = ListOptionValues(*option);
        continue;
      }
      options += option->get_name() + " ";
      if (option->get_expected_min() > 0)
        cases += fmt::format("    {}:{}:*) words='{}' ;;\n", name, option->get_name(),
                             ListOptionValues(*option));
    }
    cases += fmt::format("    {0}:*:-*) words='{1}' ;;\n    {0}:*) words='{2}' ;;\n", name, options,
                         operands);
  }
  fmt::print(R"sh(_statefsck() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  else
    case ${{COMP_WORDS[1]}}:$previous:$current in
{}    esac
  fi
  # shellcheck disable=SC2207
  COMPREPLY=($(compgen -W "$words" -- "$current"))
}}
complete -o default -F _statefsck statefsck
)sh",
             commands, cases);
}

void PrintFishCompletion(const CLI::App& app) {
  for (const CLI::App* command : ListCommands(app)) {
    fmt::print("complete -c statefsck -n __fish_use_subcommand -f -a {} -d {}\n",
               command->get_name(), QuoteShellArgument(command->get_description()));
    for (const CLI::Option* option : command->get_options()) {
      const std::string values = ListOptionValues(*option);
      if (option->get_positional() && values.empty()) continue;
      fmt::print("complete -c statefsck -n '__fish_seen_subcommand_from {}'{}{}{} -d {}\n",
                 command->get_name(),
                 option->get_positional() ? "" : " -l " + option->get_lnames().front(),
                 option->get_positional() || option->get_expected_min() == 0 ? "" : " -r",
                 values.empty() ? "" : " -f -a " + QuoteShellArgument(values),
                 QuoteShellArgument(option->get_description()));
    }
  }
}

}  // namespace

int PrintManualPage(const CLI::App& app) {
  fmt::print(".TH STATEFSCK 1 \"\" \"statefsck " STATEFSCK_VERSION
             "\"\n.nh\n.ad l\n.SH NAME\nstatefsck \\- {}\n.SH SYNOPSIS\n.B statefsck\n"
             ".I COMMAND\n[\\fIOPTION\\fR...] [\\fISTORE\\fR...]\n.SH DESCRIPTION\n"
             "Says whether the daemon will start from a store, names each bad record, and plans "
             "the repair that loses least.\n"
             "A store is changed only by \\fB\\-\\-apply\\fR, \\fBapply\\fR and \\fBundo\\fR, "
             "after a journal has been written.\n.SH COMMANDS\n",
             app.get_description());
  for (const CLI::App* command : ListCommands(app)) {
    fmt::print(".SS {}\n{}.\n", command->get_name(), EscapeRoff(command->get_description()));
    for (const CLI::Option* option : command->get_options()) {
      if (option == command->get_help_ptr()) continue;
      fmt::print(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}.\n", EscapeRoff(option->get_name()),
                 EscapeRoff(FormatOptionType(*option)), EscapeRoff(option->get_description()));
    }
    fmt::print(".PP\n.nf\n{}\n.fi\n", EscapeRoff(command->get_footer()));
  }
  fmt::print(
      ".SH EXIT STATUS\n{}\n.SH ENVIRONMENT\n.TP\n.BR YARN_CONF_DIR \", \" HADOOP_CONF_DIR\nThe "
      "configuration, where no STORE is given or it names that very store.\n"
      ".TP\n.B HADOOP_USER_NAME\nThe user on an HDFS without Kerberos.\n.TP\n.B "
      "STATEFSCK_ZK_AUTH\nUSER:PASSWORD for ZooKeeper.\n"
      ".TP\n.B XDG_STATE_HOME\nHolds the default journals.\n.TP\n.B NO_COLOR\nTurns colour off.\n",
      EscapeRoff(app.get_footer()));
  return 0;
}

int PrintCompletion(const CLI::App& app, std::string_view shell) {
  if (shell == "zsh") fmt::print("autoload -U +X bashcompinit && bashcompinit\n");
  shell == "fish" ? PrintFishCompletion(app) : PrintBashCompletion(app);
  return 0;
}

}  // namespace statefsck
