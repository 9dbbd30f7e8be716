#!/usr/bin/env bash
# Runs every linter. BUILD_DIR must contain a finished build.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${1:?usage: $0 BUILD_DIR}

sources=(formats scanners repair src tests)
find "${sources[@]}" \( -name '*.cc' -o -name '*.h' -o -name '*.proto' \) -print0 |
  xargs -0 clang-format-22 --dry-run --Werror
tests/include_order.sh "$build"
find scripts fixtures tests -name '*.sh' -print0 | xargs -0 shellcheck --external-sources .ci/run
# Only Debian's own build of Node.js looks for modules there by itself.
NODE_PATH=/usr/share/nodejs eslint --format unix --no-eslintrc --config tests/eslintrc.json src/reports/html
# clang-tidy checks each unity source together with the files that it includes.
sed -n 's/^ *"file": "\(.*unity_.*\)",\?$/\1/p' "$build/compile_commands.json" |
  xargs -d '\n' -P "$(nproc)" -n 1 clang-tidy-22 --quiet -p "$build" --config-file=.clang-tidy \
    --extra-arg="--gcc-install-dir=$(dirname "$("${CXX:-g++}" -print-libgcc-file-name)")"
