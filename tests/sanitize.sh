#!/usr/bin/env bash
# Runs the quick tests under ASan and UBSan ("address") or TSan ("thread"). With a target, it only
# builds that.
set -euo pipefail
cd "$(dirname "$0")/.."
kind=${1:?usage: $0 address|thread [TARGET]}

scripts/setup.sh sanitizers
cmake -S . -B "build/$kind" -DCMAKE_CXX_COMPILER=clang++-22 -DCMAKE_BUILD_TYPE=None \
  -DCMAKE_CXX_FLAGS="--gcc-install-dir=$(dirname "$("${CXX:-g++}" -print-libgcc-file-name)")" \
  -DSTATEFSCK_TESTS=ON -DSTATEFSCK_SANITIZE="$kind" >/dev/null
cmake --build "build/$kind" --parallel "$(nproc)" --target "${2:-quick_tests}" >/dev/null
(($# > 1)) || ctest --test-dir "build/$kind" --parallel 2 --output-on-failure --tests-regex quick
