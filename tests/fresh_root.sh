#!/usr/bin/env bash
# Runs the README's two commands in a new Debian 12 root, on a clone of this checkout. Then repairs a
# store with the .deb in a second root, which has no toolchain. Needs root and debootstrap.
#
# $SETUP is a command that adds GCC 16, CMake 4.4, JDK 25 and Maven 3.10 to the root, its one
# argument, on the default PATH. $NETWORK_SETUP may be a command that gives each root what this
# network needs, such as a proxy's certificate.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
directory=${1:?usage: SETUP=COMMAND $0 NEW_DIRECTORY [MIRROR]}
: "${SETUP:?must be a command that adds the toolchain}"

# run_in_root ROOT SCRIPT. The mounts are released when their namespace exits.
run_in_root() {
  # shellcheck disable=SC2016
  unshare --mount bash -ec '
    mount --bind "$1" "$1"
    for name in proc sys dev; do mount --rbind "/$name" "$1/$name"; done
    env -i HOME=/root PATH=/usr/local/bin:/usr/sbin:/usr/bin chroot "$1" bash -ec "$2"
  ' bash "$@"
}

mkdir "$directory"
debootstrap --variant=minbase --include=ca-certificates bookworm "$directory/build" \
  "${2:-http://deb.debian.org/debian}" >/dev/null
cp /etc/hosts "$directory/build/etc/"
${NETWORK_SETUP:-true} "$directory/build"
cp -a "$directory/build" "$directory/install"

$SETUP "$directory/build"
git clone --quiet "file://$checkout" "$directory/build/statefsck"
run_in_root "$directory/build" 'cd /statefsck; time scripts/demo.sh; time tests/run.sh'

cp "$directory"/build/statefsck/build/packages/*.deb "$directory/install/statefsck.deb"
cp -r "$checkout/fixtures/yarn/hadoop-3.5-filesystem" "$directory/install/store"
run_in_root "$directory/install" '
  apt-get update -qq
  apt-get install --yes -qq /statefsck.deb >/dev/null
  echo damage >/store/FSRMStateRoot/EpochNode
  statefsck repair /store --apply --yes'
