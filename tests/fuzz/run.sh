#!/usr/bin/env bash
# Fuzzes each target from the corpus for SECONDS (default 300), with ASan, UBSan and a 2 GB RSS
# limit. With KEEP=1, inputs that add coverage are merged into the corpus.
set -euo pipefail
cd "$(dirname "$0")/../.."
seconds=${1:-300}

tests/sanitize.sh address statefsck_fuzz
work=$PWD/build/address/fuzz
mkdir -p "$work/found"
tar -xf tests/fuzz/corpus.tar.xz -C "$work/found"
cd "$work"
# shellcheck disable=SC2016
find found -mindepth 1 -maxdepth 1 -printf '%f\n' | xargs -P "$(nproc)" -I{} sh -c '
  export STATEFSCK_FUZZ=$1
  ../tests/statefsck_fuzz -max_total_time="$2" -rss_limit_mb=2048 -malloc_limit_mb=256 -timeout=10 \
    -max_len=16384 -artifact_prefix="$1-" "found/$1" 2>"$1.log" || { tail -n 40 "$1.log"; exit 1; }
  echo "$1: $(tail -n 1 "$1.log")"
  rm -rf "kept/$1" && mkdir -p "kept/$1"
  ../tests/statefsck_fuzz -set_cover_merge=1 -use_counters=0 "kept/$1" "found/$1" 2>/dev/null
' sh {} "$seconds"
[[ -z ${KEEP:-} ]] || tar -cJf "$OLDPWD/tests/fuzz/corpus.tar.xz" --sort=name --mtime=@0 --owner=0 --group=0 -C kept .
