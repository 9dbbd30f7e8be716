#!/usr/bin/env bash
# Fails if a file includes a directory that comes after its own in cmake/modules.cmake, or if no
# target compiles a source file. BUILD_DIR must be configured with the tests.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${1:?usage: $0 BUILD_DIR}

grep -rn --include='*.h' --include='*.cc' '^#include "' formats scanners repair src |
  awk -F'[:"]' '
    function get_directory(path) { sub(/\/[^\/]*$/, "", path); return path }
    NR == FNR { if (sub(/^add_module\(/, "")) { sub(/[ )].*/, ""); rank[$0] = FNR }; next }
    {
      from = get_directory($1); to = get_directory($4)
      if (!(from in rank) || !(to in rank) || rank[to] > rank[from]) {
        printf "%s:%s: %s may not include %s; see cmake/modules.cmake\n", $1, $2, from, $4
        failed = 1
      }
    }
    END { exit failed }' cmake/modules.cmake - >&2

uncompiled=$(comm -23 <(find "$PWD"/{formats,scanners,repair,src,tests} -name '*.cc' | sort) \
  <(sed -n 's/^ *"file": "\(.*unity_.*\)",\?$/\1/p' "$build/compile_commands.json" |
    xargs -d '\n' sed -n 's/^#include "\(.*\)"$/\1/p' | sort -u))
if [[ -n $uncompiled ]]; then
  echo "$0: no source list has these files: $uncompiled" >&2
  exit 1
fi
