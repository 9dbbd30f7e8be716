#include "src/cli/command_line.h"

#include "scanners/config/hadoop_properties.h"
#include "scanners/core/error.h"
#include "src/cli/manual.h"
#include "src/commands/commands.h"

namespace statefsck {
namespace {

constexpr const char* kStoreHelp =
    "A store's directory or any above it, an archive, a ZooKeeper snapshot or export, or "
    "a zk://, webhdfs://, swebhdfs:// or hdfs:// URL";

CLI::Option* AddValue(CLI::App& command, const char* name, std::string& value, const char* type,
                      const char* help) {
  return command.add_option(name, value, help)->type_name(type);
}

void AddRepeatable(CLI::App& command, const char* name, std::vector<std::string>& values,
                   const char* type, const char* help) {
  command.add_option(name, values, help)->allow_extra_args(false)->type_name(type);
}

// Values are separated by commas, with optional whitespace.
void AddCommaList(CLI::App& command, const char* name, std::vector<std::string>& values,
                  const char* type, const char* help) {
  const auto append = [name, &values](const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      const std::vector<std::string> items = SplitList(argument);
      if (items.empty()) throw CLI::ValidationError(name, "the value is empty");
      values.append_range(items);
    }
  };
  command.add_option_function<std::vector<std::string>>(name, append, help)
      ->allow_extra_args(false)
      ->type_name(type);
}

void AddChoice(CLI::App& command, const char* name, std::string& value,
               std::vector<std::string> choices, const char* help) {
  command.add_option(name, value, help)->type_name("")->check(CLI::IsMember(std::move(choices)));
}

void AddAccessOptions(CLI::App& command, StoreArguments& options) {
  AddValue(command, "--conf", options.conf, "DIR", "Hadoop's or Spark's configuration directory");
  AddValue(command, "--hdfs-user", options.hdfs_user, "NAME",
           "Without Kerberos; default: $HADOOP_USER_NAME, or you");
  AddValue(command, "--ca-file", options.ca_file, "FILE", "Certificates to trust for swebhdfs://");
  AddValue(command, "--zk-auth-file", options.zookeeper_auth_file, "FILE",
           "Holds USER:PASSWORD for zk://; or set $STATEFSCK_ZK_AUTH");
}

void AddReadOptions(CLI::App& command, StoreArguments& options) {
  AddValue(command, "--store", options.store, "TEXT",
           "Which store, where there are several: any part of its location");
  AddAccessOptions(command, options);
  AddRepeatable(command, "--zk-log-dir", options.zookeeper_log_directories, "DIR",
                "ZooKeeper's dataLogDir; once for each data directory");
  AddValue(command, "--hadoop", options.hadoop, "VERSION",
           "The release that will start; default: what the store shows");
  AddValue(command, "--spark", options.spark, "VERSION", "The same, for a Spark Master");
  AddValue(command, "--now", options.now, "TIME",
           "The time against which ages and expiry are evaluated (ISO 8601)");
  command
      .add_option("--jute-maxbuffer", options.max_buffer,
                  "The daemon's limit on a ZooKeeper reply, if you have raised it")
      ->type_name("BYTES");
  AddRepeatable(command, "--evidence", options.evidence, "FILE",
                "An RM's log, or saved `hdfs fsck`, `ls -R` or `dfsadmin -report` output");
  command.add_flag("--assume-lost", options.assume_lost,
                   "State that the DataNodes that are down are gone for good");
}

void AddStore(CLI::App& command, StoreArguments& options) {
  command.add_option("STORE", options.locations, kStoreHelp)->type_name("");
  options.takes_store = true;
  AddReadOptions(command, options);
}

// For a command whose last positional argument, `operand_name`, is not a store but goes to `value`.
void AddStoreAndOperand(CLI::App& command, StoreArguments& options, const char* operand_name,
                        std::string& value, const char* help) {
  AddStore(command, options);
  command.get_option("STORE")
      ->type_name(fmt::format("then {}", operand_name))
      ->description(fmt::format("{}. {} is {}", kStoreHelp, operand_name, help))
      ->required();
  command.parse_complete_callback([&options, &value] {
    value = options.locations.back();
    options.locations.pop_back();
  });
}

void AddRestorePointOption(CLI::App& command, StoreArguments& options) {
  AddValue(command, "--at", options.at, "ZXID|TIME",
           "Read a ZooKeeper data directory as it was then");
}

void AddSelectors(CLI::App& command, SelectorArguments& options) {
  AddValue(command, "--keep", options.keep, "N",
           "Finished apps, but for the newest N of those selected");
  AddValue(command, "--older-than", options.older_than, "AGE|TIME",
           "Apps that finished before then, such as 30d or 2027-01-31");
  AddCommaList(command, "--user", options.users, "NAME", "Apps of this user");
  AddCommaList(command, "--queue", options.queues, "NAME", "Apps in this queue");
  AddCommaList(command, "--state", options.states, "STATE",
               "Apps that are FINISHED, SUCCEEDED, FAILED, KILLED, RUNNING, ACCEPTED or UNKNOWN");
  AddRepeatable(command, "--ids-from", options.id_files, "FILE",
                "Apps whose ids are in this file, or on standard input for -");
  command.add_flag("--expired-tokens", options.expired_tokens,
                   "Delegation tokens that have expired");
}

void AddAssumeStopped(CLI::App& command, StoreArguments& options) {
  command.add_flag("--assume-stopped", options.assume_stopped,
                   "Write even if a check for a running daemon times out or is denied");
}

void AddWriteOptions(CLI::App& command, WriteArguments& options) {
  AddAssumeStopped(command, options);
  command.add_flag("--yes", options.yes, "Confirm that every daemon is stopped");
  AddValue(command, "--journal", options.journal, "DIR",
           "Where to keep what undo needs; default: under $XDG_STATE_HOME");
  AddChoice(command, "--max-loss", options.max_loss, {"none", "history", "live"},
            "The most that may be lost; default: history");
}

void AddPlanOptions(CLI::App& command, PlanArguments& options) {
  CLI::Option* apply = command.add_flag("--apply", options.apply, "Apply the plan, in place");
  CLI::Option* output = AddValue(command, "--output", options.output, "DIR",
                                 "Write the result as a new store instead")
                            ->excludes(apply);
  AddValue(command, "--script", options.script, "DIR",
           "Write the plan as a script of `hdfs dfs` commands instead")
      ->excludes(apply, output);
  AddValue(command, "--plan-out", options.plan_out, "FILE", "Save the plan for review and `apply`");
  AddWriteOptions(command, options);
  command.add_flag("--all", options.all, "Do not fold repeated findings and steps");
}

// An unset shell variable must not disable a check or a selector.
void RejectEmptyValues(CLI::App& app) {
  const auto validate = [](const std::string& value) {
    return value.empty() ? "the value is empty" : "";
  };
  for (CLI::App* command : app.get_subcommands({})) {
    for (CLI::Option* option : command->get_options()) {
      if (option->get_expected_max() > 0) option->check(validate);
    }
  }
}

}  // namespace

CommandLine::CommandLine() {
  app_.set_version_flag("--version", "statefsck " STATEFSCK_VERSION);
  app_.require_subcommand(0, 1);
  app_.footer(
      "Exit codes: 0 healthy or done, 1 degraded, 2 blocked, 3 unknown or cannot run, 4 refused to "
      "write.");
  AddCheck();
  AddRepair();
  AddPrune();
  AddApply();
  AddUndo();
  AddList();
  AddShow();
  AddStats();
  AddTimeline();
  AddDiff();
  AddCopy();
  AddHelpCommands();
  RejectEmptyValues(app_);
}

int CommandLine::Run(int argc, char** argv) {
  try {
    app_.parse(argc, argv);
  } catch (const CLI::Success& help) {
    return app_.exit(help);
  } catch (const CLI::ParseError& error) {
    throw Error("{}; see --help", error.what());
  }
  if (!selected_command_) throw Error("no command was given; see --help");
  return selected_command_();
}

CLI::App& CommandLine::AddSubcommand(const char* name, std::function<int()> run,
                                     const char* description, const StringList& examples) {
  CLI::App& command = *app_.add_subcommand(name, description);
  command.final_callback([this, run = std::move(run)] { selected_command_ = run; });
  std::string footer = "Examples:";
  for (const std::string& example : examples)
    footer += fmt::format("\n  statefsck {} {}", name, example);
  command.footer(footer);
  return command;
}

template <typename Arguments>
std::pair<CLI::App&, Arguments&> CommandLine::AddCommand(const char* name,
                                                         int (*run)(const Arguments&),
                                                         const char* description,
                                                         const StringList& examples,
                                                         StringList formats) {
  const auto options = std::make_shared<Arguments>();
  CLI::App& command =
      AddSubcommand(name, [run, options] { return run(*options); }, description, examples);
  AddChoice(command, "--format", options->format, std::move(formats), "How to print the result");
  return {command, *options};
}

void CommandLine::AddCheck() {
  const auto [check, options] =
      AddCommand("check", RunCheck, "Say whether the daemon will start, and why not",
                 {"/data/rmstore", "zk://zk1:2181/rmstore --conf /etc/hadoop/conf",
                  "/backups/nightly --format junit --fail-on blocker >report.xml"},
                 {"text", "json", "html", "junit", "prometheus"});
  AddChoice(check, "--fail-on", options.fail_on, {"notice", "loss", "blocker"},
            "The least severity that makes the exit code other than 0; default: loss");
  AddCommaList(check, "--ignore", options.ignore, "FINDING_ID",
               "Leave these findings out of the exit code");
  check.add_flag("--quick", options.quick,
                 "On HDFS, look at names, lengths and block locations only");
  check.add_flag("--all", options.all, "Do not fold repeated findings");
  AddRestorePointOption(check, options);
  AddStore(check, options);
}

void CommandLine::AddRepair() {
  const auto [repair, options] =
      AddCommand("repair", RunRepair, "Plan the repair that loses least; --apply applies it",
                 {"/data/rmstore", "/data/rmstore --from-backup /backups/nightly --apply",
                  "/data/rmstore --plan-out plan.json --format html >plan.html"},
                 {"text", "json", "html"});
  AddPlanOptions(repair, options);
  AddRepeatable(repair, "--from-backup", options.backups, "STORE",
                "An older copy to rebuild lost records from");
  AddRepeatable(repair, "--kill", options.kill, "APP_ID", "Close this running app as KILLED");
  AddRepeatable(repair, "--app-queue", options.app_queues, "APP_ID=NAME",
                "The queue of a running app, so that it can be kept");
  repair.add_flag("--no-rebuild", options.no_rebuild, "Remove damaged apps, do not rebuild them");
  AddRestorePointOption(repair, options);
  AddStore(repair, options);
}

void CommandLine::AddPrune() {
  const auto [prune, options] = AddCommand(
      "prune", RunPrune, "Plan the removal of finished apps and expired tokens; --apply applies it",
      {"/data/rmstore --keep 1000 --expired-tokens",
       "/data/rmstore --user etl --older-than 30d --apply", "/data/rmstore --trim-diagnostics 64K"},
      {"text", "json", "html"});
  AddSelectors(prune, options);
  AddValue(
      prune, "--trim-diagnostics", options.trim_diagnostics, "SIZE",
      "Shorten longer diagnostics, such as to 64K. Only --keep and --older-than then remove apps");
  AddPlanOptions(prune, options);
  AddStore(prune, options);
}

void CommandLine::AddApply() {
  const auto [apply, options] =
      AddCommand("apply", RunApply, "Apply a saved plan", {"plan.json --yes"});
  AddValue(apply, "PLAN", options.plan_file, "", "A file from --plan-out")->required();
  AddWriteOptions(apply, options);
  AddAccessOptions(apply, options);
}

void CommandLine::AddUndo() {
  const auto [undo, options] = AddCommand("undo", RunUndo, "Put back what the last run changed",
                                          {"/data/rmstore", "/var/tmp/journal --yes"});
  AddValue(undo, "DIR", options.journal_or_store, "",
           "The journal, or a store whose journal is the default")
      ->required();
  AddAssumeStopped(undo, options);
  undo.add_flag("--yes", options.yes, "Confirm that every daemon is stopped");
  AddValue(undo, "--store", options.store, "TEXT", "Which store, where there are several");
  AddAccessOptions(undo, options);
}

void CommandLine::AddList() {
  const auto [list, options] =
      AddCommand("list", RunList, "List the records",
                 {"/data/rmstore --state RUNNING",
                  "/data/rmstore --kind app --sort size --reverse --format csv",
                  "/var/lib/zookeeper --deleted"},
                 {"text", "json", "csv"});
  CLI::Option* raw =
      list.add_flag("--raw", options.raw, "List entries undecoded, with size and SHA-256");
  list.add_flag("--deleted", options.deleted,
                "List the records that were removed, from ZooKeeper's or LevelDB's files");
  AddCommaList(list, "--kind", options.kinds, "KIND", "Only app, attempt, token, key, ...");
  AddSelectors(list, options);
  AddChoice(list, "--sort", options.sort,
            {"id", "kind", "user", "queue", "state", "outcome", "name", "started", "finished",
             "ends", "size"},
            "The order, least first; default: id");
  list.add_flag("--reverse", options.reverse, "Most first");
  for (CLI::Option* option : list.get_options()) {
    if (option != raw && option != list.get_help_ptr() && option->get_name() != "--format")
      option->excludes(raw);
  }
  AddRestorePointOption(list, options);
  list.get_option("--at")->excludes("--deleted");
  AddStore(list, options);
}

void CommandLine::AddShow() {
  const auto [show, options] = AddCommand(
      "show", RunShow, "Print one record, or what survives of it",
      {"/data/rmstore application_1798906571670_0002", "/var/lib/zookeeper EpochNode --history"});
  show.add_flag("--history", options.history,
                "Every version that ZooKeeper's or LevelDB's files still hold");
  show.add_flag("--show-secrets", options.show_secrets,
                "Also print keys, tokens, commands, environment values and credentials in text");
  AddRestorePointOption(show, options);
  show.get_option("--at")->excludes("--history");
  AddStoreAndOperand(show, options, "ID", options.record_id,
                     "one from `list`, or a finding's path");
}

void CommandLine::AddStats() {
  const auto [stats, options] =
      AddCommand("stats", RunStats, "Say what takes the space, and how much room is left",
                 {"/data/rmstore", "zk://zk1:2181/rmstore --top 20"});
  stats.add_option("--top", options.top, "How many of the largest to show; default: 10")
      ->type_name("N");
  AddRestorePointOption(stats, options);
  AddStore(stats, options);
}

void CommandLine::AddTimeline() {
  const auto [timeline, options] = AddCommand(
      "timeline", RunTimeline, "List starts, submissions, attempts and failures in order",
      {"/data/rmstore --since 2h",
       "/data/rmstore --since 2027-01-31T22:00 --until 2027-01-31T23:00"},
      {"text", "json", "csv"});
  AddValue(timeline, "--since", options.since, "AGE|TIME", "From then on");
  AddValue(timeline, "--until", options.until, "AGE|TIME", "Up to then");
  AddRestorePointOption(timeline, options);
  AddStore(timeline, options);
}

void CommandLine::AddDiff() {
  const auto [diff, options] =
      AddCommand("diff", RunDiff, "Compare two stores, record by record and field by field",
                 {"backup.tar.gz /data/rmstore",
                  "/var/lib/zookeeper /var/lib/zookeeper --at 2027-01-31T22:00"},
                 {"text", "json", "csv"});
  diff.add_flag("--exit-code", options.exit_code, "Exit 1 if they differ");
  diff.add_flag("--show-secrets", options.show_secrets, "Also print the secrets that differ");
  AddValue(diff, "--at", options.at, "ZXID|TIME",
           "Read the first, a ZooKeeper data directory, as it was then");
  AddStore(diff, options);
  diff.get_option("STORE")->expected(2)->required();
}

void CommandLine::AddCopy() {
  const auto [copy, options] = AddCommand(
      "copy", RunCopy, "Copy a store to a new location, on any backend",
      {"zk://zk1:2181/rmstore /backups/today", "/data/rmstore /data/new --backend leveldb",
       "/var/lib/zookeeper zk://zk1:2181/rmstore --at 0x1a2b"});
  AddChoice(copy, "--backend", options.backend, {"filesystem", "leveldb", "zookeeper"},
            "What to write in a directory; default: what the source is");
  AddCommaList(
      copy, "--zk-acl", options.zookeeper_acl, "SCHEME:ID:PERMISSIONS",
      "The ACL of znodes that have none in the source; default: hadoop.zk.acl, or your login");
  AddAssumeStopped(copy, options);
  AddRestorePointOption(copy, options);
  AddStoreAndOperand(copy, options, "DEST", options.destination,
                     "a new directory, or a URL at which there is no store");
}

void CommandLine::AddHelpCommands() {
  const auto [explain, options] =
      AddCommand("explain", RunExplain, "Say what a finding means and what to do about it",
                 {"epoch-corrupt"}, {"text", "json", "markdown"});
  AddValue(explain, "FINDING_ID", options.finding_id, "", "Without one, all are listed");

  AddSubcommand("man", [this] { return PrintManualPage(app_); }, "Print the manual page",
                {"| man -l -"});
  const auto shell = std::make_shared<std::string>();
  CLI::App& completion =
      AddSubcommand("completion", [this, shell] { return PrintCompletion(app_, *shell); },
                    "Print the script that completes commands in a shell",
                    {"bash >~/.local/share/bash-completion/completions/statefsck"});
  AddChoice(completion, "SHELL", *shell, {"bash", "zsh", "fish"}, "The shell");
  completion.get_option("SHELL")->required();
}

}  // namespace statefsck
