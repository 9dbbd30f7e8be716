# shellcheck shell=bash
# Functions shared by the build scripts of the Java harnesses, which source this file.

here=$(cd "$(dirname "$0")" && pwd)

# select_jdk MAJOR sets $jdk to the home of that JDK. docs/testing.md says which server needs which.
select_jdk() {
  local on_path
  on_path=$(realpath "$(command -v javac || echo /bin/javac)")
  for jdk in "${JAVA_HOME:-}" "${on_path%/bin/javac}" /usr/lib/jvm/*; do
    [[ -x $jdk/bin/javac ]] && grep -qs "^JAVA_VERSION=\"$1[.\"]" "$jdk/release" && return
  done
  echo "$0: no JDK $1 found; install it, or set JAVA_HOME" >&2
  exit 1
}

# stamp_of OUT_DIR [MORE_SOURCES...] prints a hash of the inputs of a build in OUT_DIR.
stamp_of() {
  (cd "$here" && echo "$jdk $1" && find ./*.sh pom.xml src ../harness "${@:2}" -type f -exec sha256sum {} +) |
    sort | sha256sum
}

maven() {
  JAVA_HOME=$jdk \
    MAVEN_OPTS="${MAVEN_OPTS:-} -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Djansi.noreset=true" \
    mvn --quiet --batch-mode -Dstyle.color=never --file "$here/pom.xml" "$@" \
    compile dependency:copy-dependencies >&2
}

# build_oracles NAME OUT_DIR VERSION... writes each launcher OUT_DIR/NAME-VERSION. The caller
# defines option_for VERSION (an extra Maven option) and get_jdk_major VERSION.
build_oracles() {
  if (($# < 3)); then
    echo "usage: $0 OUT_DIR VERSION..." >&2
    exit 2
  fi
  local out stamp version build launcher
  mkdir -p "$2"
  out=$(cd "$2" && pwd)
  for version in "${@:3}"; do
    select_jdk "$(get_jdk_major "$version")"
    stamp=$(stamp_of "$out")
    build=$out/$version
    launcher=$out/$1-$version
    [[ -x $launcher && -f $build/stamp && $(<"$build/stamp") == "$stamp" ]] && continue
    rm -rf "${build:?}"
    maven "-D$1.version=$version" "$(option_for "$version")" -Doracle.out="$build"
    cp "$here/launcher.sh" "$build/"
    printf '#!/usr/bin/env bash\nexec bash %q %q "$@"\n' "$build/launcher.sh" "$jdk" >"$launcher"
    chmod +x "$launcher"
    echo "$stamp" >"$build/stamp"
  done
}
