#!/usr/bin/env bash
# Fails if building the program uses a file of a Debian package that scripts/build.sh does not
# install, even if that package is present. BUILD_DIR must contain a finished build with the tests.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${1:?usage: $0 BUILD_DIR}
# shellcheck source=scripts/debian_packages.sh
source scripts/debian_packages.sh
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The toolchain is a prerequisite, also where it comes from a Debian package.
toolchain=("$(command -v cmake)" "$(command -v "${CXX:-g++}")" "$(command -v c++)")

# Prints the packages that own the paths on standard input. With a merged /usr, dpkg may know a
# path under either name.
list_owners() {
  xargs -d '\n' realpath --quiet --no-symlinks | sed 'p; s#^/usr/\(lib\|bin\)/#/\1/#' | sort -u |
    { xargs -d '\n' dpkg-query --search 2>/dev/null || true; } |
    sed -n '/^diversion /d; /, /d; s/:.*//p' | sort -u
}

# Prints the packages that the given CMake caches and dependency files use, and that are not allowed.
list_undeclared_packages() {
  cat "$@" | grep -v '^//' | grep -oE '/(usr|lib)/[^ ;:"\\]+' | sort -u | list_owners |
    comm -23 - "$work/allowed"
}

mapfile -t base_packages < <(
  dpkg-query --show --showformat='${Essential} ${Package}\n' | sed -n 's/^yes //p'
  realpath "${toolchain[@]}" | list_owners
)
apt-cache depends --recurse --installed --important "${build_packages[@]}" "${base_packages[@]}" |
  grep '^[a-z0-9]' | sort -u >"$work/allowed"

# The default configuration, then every header and library that the compiler and linker read.
cmake -S . -B "$work/default" >/dev/null
grep -E '^[^:]*(_DIR|_DIRS|_LIBRARY[A-Z_]*|_EXECUTABLE):|:FILEPATH=' "$work/default/CMakeCache.txt" |
  grep -v '^CMAKE_' >"$work/configured"
mapfile -t product_files < <(find "$build/CMakeFiles" -name '*.d')
undeclared=$(list_undeclared_packages "$work/configured" "${product_files[@]}")
if [[ -n $undeclared ]]; then
  echo "$0: the build uses packages that are not in build_packages: ${undeclared//$'\n'/ }" >&2
  exit 1
fi

# The same search must find the test-only packages in a build that does use them.
mapfile -t test_files < <(find "$build/tests" -name '*.d')
[[ $(list_undeclared_packages "$build/CMakeCache.txt") == *libzookeeper-mt-dev* ]]
[[ $(list_undeclared_packages "${test_files[@]}") == *libgtest-dev* ]]
echo "The program builds without test-only packages."
