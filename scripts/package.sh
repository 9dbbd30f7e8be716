#!/usr/bin/env bash
# Builds build/packages: a .deb for Debian 12, and a tarball that bundles every required library,
# including libc, and so runs from any directory on other distributions.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
out=$PWD/build/packages
rm -rf "$out"
cpack --config build/CPackConfig.cmake -B "$out" >/dev/null

name=$(build/statefsck --version | tr ' ' -)-linux-$(uname -m)
root=$out/$name
lib=$root/lib/statefsck
cmake --install build --prefix "$root" --strip >/dev/null
licenses=$root/share/doc/statefsck/libraries
mkdir -p "$lib/gconv" "$lib/locale/C.utf8"
mv "$root/bin/statefsck" "$lib/"
cp scripts/launcher.sh "$root/bin/statefsck"

# GCC's runtime is installed already, with its licence.
mapfile -t libraries < <(ldd "$lib/statefsck" | awk '$2 == "=>" && $1 !~ /^lib(stdc..|gcc_s)/ { print $3 }')
cp -L "${libraries[@]}" "$lib/"
cp -L "$(ldd "$lib/statefsck" | awk '$1 ~ /ld-linux/ { print $1 }')" "$lib/loader"
# For files that Windows has saved as UTF-16.
cp "/usr/lib/$(g++ -print-multiarch)/gconv/"{UTF-16.so,gconv-modules} "$lib/gconv/"
# For UTF-8 names in archives.
cp /usr/lib/locale/C.utf8/LC_CTYPE "$lib/locale/C.utf8/"

# Bundles each library's licence and its source package's name and version. The last four packages
# are compiled in.
for package in $(dpkg-query --search "${libraries[@]/#\/lib/*}" | cut -d: -f1 | sort -u) \
  libprotobuf-dev libcli11-dev nlohmann-json3-dev rapidjson-dev; do
  cp -L "/usr/share/doc/$package/copyright" "$licenses/$package"
  dpkg-query --show --showformat='${Package}: Debian source ${source:Package} ${source:Version}\n' "$package"
done >"$licenses/SOURCES"
echo "gcc-runtime (libstdc++, libgcc_s): GCC $("${CXX:-g++}" -dumpfullversion)" >>"$licenses/SOURCES"
# Debian's copyright files refer to these texts.
cp -rL /usr/share/common-licenses "$licenses/"

tar -czf "$root.tar.gz" -C "$out" --owner=0 --group=0 "$name"
rm -rf "$root" "$out/_CPack_Packages"
ls "$out"/*
