#!/usr/bin/env bash
# Installs the libraries that statefsck needs, and builds build/statefsck.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/setup.sh
cmake -S . -B build >/dev/null
cmake --build build --target statefsck --parallel "$(nproc)" >/dev/null
