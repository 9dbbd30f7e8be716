#!/usr/bin/env bash
# Installs the Debian 12 packages that the build needs and, with "tests" or "sanitizers", those
# that the tests need.
set -euo pipefail
# shellcheck source=scripts/debian_packages.sh
source "$(dirname "$0")/debian_packages.sh"

packages=("${build_packages[@]}")
(($# == 0)) || packages+=("${test_packages[@]}")
[[ ${1:-} != sanitizers ]] || packages+=("${sanitizer_packages[@]}")

installed=$(dpkg-query --show --showformat='${Status}\n' "${packages[@]}" 2>/dev/null |
  grep --count 'ok installed' || true)
((installed < ${#packages[@]})) || exit 0
as_root=()
((EUID == 0)) || as_root=(sudo)
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
  apt-get install -qq --yes --no-install-recommends "${packages[@]}" >/dev/null
