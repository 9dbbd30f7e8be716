#!/usr/bin/env bash
# Installs the test dependencies, then lints, builds with warnings as errors, and runs the tests.
# With --full, runs every case of each matrix, and also the sanitizers and the fuzzers.
set -euo pipefail
cd "$(dirname "$0")/.."
case ${1:-} in
  '') ;;
  --full) export STATEFSCK_FULL=1 ;;
  *) echo "usage: $0 [--full]" >&2 && exit 2 ;;
esac

scripts/setup.sh tests
cmake -S . -B build -Werror=author -DSTATEFSCK_TESTS=ON -DSTATEFSCK_WERROR=ON >/dev/null
# Maven mostly waits for downloads, so it runs concurrently with the compiler.
tests/conformance/install.sh build/servers &
servers=$!
cmake --build build --parallel "$(nproc)"
wait "$servers"

tests/build_dependencies.sh build
tests/lint.sh build
ctest --test-dir build --parallel 2 --output-on-failure
scripts/demo.sh >/dev/null
tests/packages.sh
if [[ ${1:-} == --full ]]; then
  STATEFSCK_FULL=0 tests/sanitize.sh address
  STATEFSCK_FULL=0 tests/sanitize.sh thread
  tests/fuzz/run.sh
fi
