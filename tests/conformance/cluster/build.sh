#!/usr/bin/env bash
# Builds the test cluster and writes the launchers OUT_DIR/cluster, OUT_DIR/bin/hdfs, OUT_DIR/load.
set -euo pipefail

if (($# != 1)); then
  echo "usage: $0 OUT_DIR" >&2
  exit 2
fi
# shellcheck source=tests/conformance/harness/maven.sh
source "$(dirname "$0")/../harness/maven.sh"
select_jdk 25
mkdir -p "$1/bin"
out=$(cd "$1" && pwd)
build=$out/build

stamp=$(stamp_of "$out" ../resource_manager_oracle/src)
if [[ -x $out/cluster && -f $build/stamp && $(<"$build/stamp") == "$stamp" ]]; then
  exit 0
fi

rm -rf "${build:?}"
maven -Dcluster.out="$build" build-helper:add-source

# Hadoop's test jars also contain site files, which would shadow the cluster's.
for tests in "$build"/lib/*-tests.jar; do
  (cd "$build/classes" && "$jdk/bin/jar" --extract --file "$tests" org webapps)
  rm "$tests"
done
"$jdk/bin/jar" --create --no-compress --file "$build/cluster.jar" -C "$build/classes" .
printf '%s' "$build/cluster.jar" >"$build/classpath"
printf ':%s' "$build"/lib/*.jar >>"$build/classpath"
ln -s "$jdk" "$build/jdk"
cp "$here/launcher.sh" "$build/"

for launcher in cluster bin/hdfs load; do
  printf '#!/usr/bin/env bash\nexec bash %q %q "$@"\n' "$build/launcher.sh" "${launcher#bin/}" \
    >"$out/$launcher"
  chmod +x "$out/$launcher"
done

# Class loading dominates JVM startup, so build a CDS archive of the classes one short run loads.
trial=$build/trial
mkdir "$trial"
CLUSTER_JAVA_OPTS="-XX:DumpLoadedClassList=$trial/%p.classes" "$out/cluster" "$trial" \
  >"$trial/answers" <<EOF
{"do": "start_rm", "log": "$trial/logs/rm.log"}
{"do": "start_nm"}
{"do": "submit", "queue": "default", "name": "trial"}
{"do": "shell", "args": ["-ls", "-R", "/"]}
{"do": "shell", "args": ["fsck", "/"]}
EOF
if grep harness_error "$trial/answers" >&2; then
  echo "$0: the trial run failed; see $trial/logs" >&2
  exit 1
fi
sed 's/ id: .*//' "$trial"/*.classes | awk '!seen[$0]++' >"$trial/all"
"$jdk/bin/java" -Xshare:dump -XX:SharedClassListFile="$trial/all" \
  -XX:SharedArchiveFile="$build/classes.jsa" -cp "$(<"$build/classpath")" >"$build/archive.log"
rm -rf "${trial:?}"
echo "$stamp" >"$build/stamp"
