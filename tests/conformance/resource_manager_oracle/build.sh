#!/usr/bin/env bash
# Builds the oracle against each Hadoop release and writes the launcher OUT_DIR/hadoop-VERSION.
set -euo pipefail
# shellcheck source=tests/conformance/harness/maven.sh
source "$(dirname "$0")/../harness/maven.sh"

option_for() {
  [[ $1 == 2.[78].* ]] && echo -Dhadoop.timeline=false || echo -Dhadoop.timeline=true
}

get_jdk_major() {
  [[ $1 == 2.* || $1 == 3.[0-4].* ]] && echo 17 || echo 25
}

build_oracles hadoop "$@"
