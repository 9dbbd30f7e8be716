#!/usr/bin/env bash
# Builds statefsck, damages a copy of a real store, then checks and repairs it.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh

store=build/demo/rmstore
rm -rf build/demo
mkdir -p build/demo
cp -r fixtures/yarn/hadoop-3.5-filesystem "$store"
# Simulates a power loss: a zero-filled epoch, and a truncated record for the first app.
apps=("$store"/FSRMStateRoot/RMAppRoot/*/application_*)
head -c 2 /dev/zero >"$store/FSRMStateRoot/EpochNode"
truncate --size 60 "${apps[0]}"

run() {
  printf '\n$ statefsck %s\n' "$*"
  build/statefsck "$@"
}
run check "$store" || (($? == 2))
run repair "$store" --apply --yes --journal build/demo/journal
