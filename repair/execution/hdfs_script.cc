// Step N moves the replaced file to N.old in the quarantine, and stages its new file as N.new.
// Those names record the progress of a run, so each script is idempotent.
#include "repair/execution/hdfs_script.h"

#include <sys/stat.h>

#include <boost/filesystem/operations.hpp>

#include "formats/digest.h"
#include "formats/text.h"
#include "repair/core/error.h"
#include "repair/core/plan.h"
#include "repair/execution/local_copy.h"
#include "repair/io/file_writer.h"
#include "repair/targets/hdfs_target.h"

namespace statefsck {
namespace {

constexpr std::string_view kPreamble = R"sh(#!/bin/sh
# {purpose}
# Run it as the {daemon}'s user or the HDFS superuser, with every {daemon} stopped.
# If it is cut short, run it again. $HDFS names the hdfs command.
set -eu
cd "$(dirname "$0")"
root={root}
quarantine={quarantine}
scratch=$(mktemp)
trap 'rm -f "$scratch"' EXIT

dfs() {{ "${{HDFS:-hdfs}}" dfs "$@" </dev/null; }}
refuse() {{ echo "refused: $1" >&2; exit 4; }}
fail() {{ echo "failed: $1" >&2; exit 3; }}
# Succeeds if the file $1 has the SHA-256 $2. A file that cannot be read ends the script.
holds() {{
  dfs -cat "$root/$1" >"$scratch" || fail "cannot read $root/$1"
  [ "$(sha256sum <"$scratch")" = "$2  -" ]
}}
kept() {{ case $listing in *"/$1$newline"*) ;; *) return 1 ;; esac; }}

if [ -t 0 ]; then
  printf 'Is every {daemon} stopped, standbys included? [y/N] '
  read -r answer
  [ "$answer" = y ] || refuse 'nothing was written'
fi
newline='
'
if ! listing=$(dfs -ls "$quarantine" 2>"$scratch")$newline; then
  grep -q 'No such file or directory' "$scratch" || fail "cannot list $quarantine: $(cat "$scratch")"
fi
)sh";

constexpr std::string_view kCopyAttributesFunction = R"sh(
# Gives the file $2 the owner, mode, ACL and extended attributes of the file $1.
copy_attributes() {
  dfs -getfacl "$1" >"$scratch"
  dfs -chown "$(sed -n 's/^# owner: //p' "$scratch"):$(sed -n 's/^# group: //p' "$scratch")" "$2"
  acl=$(sed -e '/^#/d' -e 's/[[:space:]]*#.*//' -e '/^$/d' "$scratch" | paste -s -d , -)
  if ! dfs -setfacl --set "$acl" "$2" 2>"$scratch"; then
    grep -q 'has been disabled' "$scratch" || fail "cannot keep the ACL of $1: $(cat "$scratch")"
  fi
  if ! attributes=$(dfs -getfattr -d -e hex "$1" 2>"$scratch"); then
    grep -q 'has been disabled' "$scratch" ||
      fail "cannot read the extended attributes of $1: $(cat "$scratch")"
  fi
  printf '%s\n' "$attributes" | sed -e '/^#/d' -e '/^$/d' | while read -r attribute; do
    case $attribute in
      *=0x?*) dfs -setfattr -n "${attribute%=*}" -v "${attribute##*=}" "$2" ;;
      *) dfs -setfattr -n "${attribute%=*}" "$2" ;;
    esac
  done
}
)sh";

// `hdfs dfs` expands globs itself, so glob characters are escaped.
std::string QuoteHdfsPath(std::string_view path) {
  std::string escaped;
  for (const char c : path)
    escaped += std::string_view("\\*?[]{}").find(c) == std::string_view::npos
                   ? std::string(1, c)
                   : std::string{'\\', c};
  return QuoteShellArgument(escaped);
}

struct ScriptSections {
  std::string checks, staging, attributes, steps, undo_checks, undo_steps;
};

std::string FormatPrecondition(const std::string& path, const Node& before) {
  std::string test = fmt::format("! dfs -test -e \"$root\"/{}", path);
  if (before.type() == NODE_DIRECTORY) return "";
  if (before.fault() != FAULT_NONE) {
    test = before.metadata().has_length() ? fmt::format("[ \"$(dfs -stat %b \"$root\"/{})\" = {} ]",
                                                        path, before.metadata().length())
                                          : test.substr(2);
  } else if (Exists(before)) {
    test = fmt::format("holds {} {}", path, EncodeHex(ComputeSha256(before.data())));
  }
  return fmt::format("  {} || refuse {}' has changed since the plan was made'\n", test, path);
}

void AddStep(int number, const Step& step, const Node& before, const Metadata& template_metadata,
             bool is_epoch, ScriptSections& sections) {
  const std::string quoted_path = QuoteHdfsPath(step.path());
  const auto format_line = [&](std::string_view pattern) {
    return fmt::format(
        fmt::runtime(pattern), fmt::arg("n", number), fmt::arg("path", "\"$root\"/" + quoted_path),
        fmt::arg("name", quoted_path),
        fmt::arg("mode", template_metadata.has_mode() ? template_metadata.mode() & 0666 : 0600),
        fmt::arg("copies", template_metadata.replication()),
        fmt::arg("sum", EncodeHex(ComputeSha256(step.result().data()))));
  };
  const std::string heading =
      fmt::format("\n# {}. {} {} [loss: {}]\n# {}\n", number, ToString(step.action()),
                  EscapeControlCharacters(step.path()), ToString(step.loss()),
                  EscapeControlCharacters(step.reason()));
  sections.checks += FormatPrecondition(quoted_path, before);
  sections.steps += heading;
  std::string undo = heading;
  if (Exists(before))
    sections.steps += format_line("kept {n}.old || dfs -mv {path} \"$quarantine/{n}.old\"\n");
  if (step.result().type() == NODE_DIRECTORY) {
    sections.steps += format_line("dfs -mkdir -p {path}\ndfs -chown \"$owner\" {path}\n");
    undo += format_line(Exists(before) ? "! kept {n}.old || dfs -rmdir {path}\n"
                                       : "! dfs -test -d {path} || dfs -rmdir {path}\n");
  } else if (Exists(step.result())) {
    sections.staging += format_line(
        template_metadata.replication() > 0
            ? "  dfs -Ddfs.replication={copies} -put -f payload/{n} \"$quarantine/{n}.new\"\n"
            : "  dfs -put -f payload/{n} \"$quarantine/{n}.new\"\n");
    sections.staging += format_line(
        "  dfs -cat \"$quarantine/{n}.new\" | cmp - payload/{n}\n  dfs -chmod {mode:o} "
        "\"$quarantine/{n}.new\"\n");
    if (before.type() == NODE_FILE)
      sections.attributes += format_line("  copy_attributes {path} \"$quarantine/{n}.new\"\n");
    sections.steps += format_line("! kept {n}.new || dfs -mv \"$quarantine/{n}.new\" {path}\n");
    const std::string unstage_command =
        format_line("kept {n}.new || dfs -mv {path} \"$quarantine/{n}.new\"\n");
    if (is_epoch) {
      // Even a failed start increments the epoch, which must never decrease.
      undo += format_line("if kept {n}.new || holds {name} {sum}; then\n  ") + unstage_command;
      if (Exists(before))
        undo += format_line("  ! kept {n}.old || dfs -mv \"$quarantine/{n}.old\" {path}\n");
      sections.undo_steps.insert(
          0, undo + "else\n  echo 'The epoch has advanced since, and was left as it is.'\nfi\n");
      return;
    }
    sections.undo_checks += format_line(
        "kept {n}.new || holds {name} {sum} || refuse {name}' has changed since the repair'\n");
    undo += unstage_command;
  }
  if (Exists(before))
    undo += format_line("! kept {n}.old || dfs -mv \"$quarantine/{n}.old\" {path}\n");
  sections.undo_steps.insert(0, undo);
}

}  // namespace

std::string WriteHdfsScript(const Store& store, const Plan& plan, const std::string& directory) {
  namespace fs = boost::filesystem;
  if (store.hdfs_root.empty()) {
    throw Error(
        "--script is for a store on HDFS; give a copy of one its `hdfs dfs -ls -R` or `hdfs fsck` "
        "output with --evidence");
  }
  RequireOutside(store, directory, "--script");
  if (fs::exists(directory) && !fs::is_empty(directory))
    throw WriteRefusedError("{} already exists and is not an empty directory", directory);
  fs::create_directories(JoinPath(directory, "payload"));
  fs::permissions(directory, fs::owner_all);

  ScriptSections sections;
  const Metadata default_metadata = store.source->Read(store.GetKind().version_path).metadata();
  for (int number = 1; number <= plan.steps_size(); ++number) {
    const Step& step = plan.steps(number - 1);
    const Node before = store.source->Read(step.path());
    const Metadata& template_metadata =
        before.type() == NODE_FILE ? before.metadata() : default_metadata;
    AddStep(number, step, before, template_metadata.has_owner() ? template_metadata : Metadata(),
            step.path() == store.GetKind().epoch_path, sections);
    if (step.result().type() == NODE_FILE)
      WritePrivateFile(JoinPath(directory, fmt::format("payload/{}", number)),
                       step.result().data());
  }
  std::string quarantine = MakeQuarantinePath(store.hdfs_root);
  const auto write = [&](const char* name, std::string_view purpose, const std::string& body) {
    WritePrivateFile(JoinPath(directory, name),
                     fmt::format(kPreamble, fmt::arg("purpose", purpose),
                                 fmt::arg("daemon", store.GetDaemonName()),
                                 fmt::arg("root", QuoteHdfsPath("/" + store.hdfs_root)),
                                 fmt::arg("quarantine", QuoteHdfsPath("/" + quarantine))) +
                         body);
    fs::permissions(JoinPath(directory, name), fs::owner_all);
  };
  write("repair.sh",
        "Carries out a plan of statefsck's. Nothing is deleted, and undo.sh puts everything back.",
        fmt::format(R"sh({}
owner=$(dfs -stat %u:%g "$root")

if ! kept staged; then
{}  dfs -mkdir -p "$quarantine"
  dfs -chmod 700 "$quarantine"
{}  dfs -chown -R "$owner" "$quarantine"
{}  dfs -touchz "$quarantine/staged"
  listing=$(dfs -ls "$quarantine")$newline
fi
{}
echo {}
)sh",
                    sections.attributes.empty() ? "" : kCopyAttributesFunction, sections.checks,
                    sections.staging, sections.attributes, sections.steps,
                    QuoteShellArgument("Done. " + FormatPurgeAdvice(quarantine))));
  write("undo.sh", "Puts back what repair.sh changed.",
        fmt::format("kept staged || refuse 'repair.sh has changed nothing, or its quarantine is "
                    "purged'\n{}{}",
                    sections.undo_checks, sections.undo_steps));
  return quarantine;
}

}  // namespace statefsck
