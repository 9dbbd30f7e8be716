#!/usr/bin/env bash
# Builds the oracle against each Spark release and writes the launcher OUT_DIR/spark-VERSION.
set -euo pipefail
# shellcheck source=tests/conformance/harness/maven.sh
source "$(dirname "$0")/../harness/maven.sh"

option_for() {
  [[ $1 == 3.* ]] && echo -Dscala.line=2.12 || echo -Dscala.line=2.13
}

get_jdk_major() {
  [[ $1 == 3.* || $1 == 4.[01].* ]] && echo 17 || echo 25
}

build_oracles spark "$@"
