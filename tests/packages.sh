#!/usr/bin/env bash
# Repairs a store with each installation method, outside the checkout. The tarball runs in a chroot
# that has no libraries.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/package.sh >/dev/null
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# $1 is the store's path, $2 is that path as the program sees it, and the rest is the command.
repairs() {
  cp -r fixtures/yarn/hadoop-3.5-filesystem "$1"
  echo damage >"$1/FSRMStateRoot/EpochNode"
  echo application_1798912342728_0001 | iconv -t UTF-16 >"$1.ids"
  "${@:3}" check "$2" >/dev/null && return 1
  "${@:3}" repair "$2" --apply --yes --journal "$2.journal" >/dev/null
  [[ $("${@:3}" list "$2" --ids-from "$2.ids") == *daily-ingest* ]]
  cp -r "$1" "$1-é"
  LC_ALL=C.UTF-8 /usr/bin/python3 -m zipfile -c "$1.zip" "$1-é"
  [[ $("${@:3}" check "$2.zip") == *'13 apps'* ]]
}

# Without its cache the loader searches only Debian's own directories, as where GCC 16 is absent.
debian_loader=(env --unset=LD_LIBRARY_PATH /usr/bin/ld.so --inhibit-cache)

cmake --install build --prefix "$work/prefix" >/dev/null
repairs "$work/a" "$work/a" "${debian_loader[@]}" "$work/prefix/bin/statefsck"
test -s "$work/prefix/share/man/man1/statefsck.1"

dpkg-deb --extract build/packages/*.deb "$work/deb"
repairs "$work/b" "$work/b" "${debian_loader[@]}" "$work/deb/usr/bin/statefsck"
[[ $(dpkg-deb --field build/packages/*.deb Depends) == *libleveldb* ]]

mkdir -p "$work/root/"{bin,"any directory"}
cp /bin/busybox "$work/root/bin/sh"
ln "$work/root/bin/"{sh,readlink}
tar -xf build/packages/*.tar.gz -C "$work/root/any directory" --strip-components=1 --no-same-owner
ln -s "/any directory/bin/statefsck" "$work/root/bin/statefsck"
as_root=()
((EUID == 0)) || as_root=(unshare --map-root-user)
repairs "$work/root/c" /c "${as_root[@]}" /usr/sbin/chroot "$work/root" /bin/statefsck
for prefix in deb/usr "root/any directory"; do
  grep -q 'RUNTIME LIBRARY EXCEPTION' "$work/$prefix/share/doc/statefsck/libraries/gcc-runtime/COPYING.RUNTIME"
done
echo "Each package repairs a store."
