#!/usr/bin/env bash
# Sets up the real servers that the conformance tests and the benchmark start.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
mkdir -p "${1:?usage: $0 OUT_DIR}"
out=$(cd "$1" && pwd)

"$here/resource_manager_oracle/build.sh" "$out" 3.5.0 3.3.6 2.7.3
"$here/cluster/build.sh" "$out/hdfs"
"$here/spark/build.sh" "$out" 3.5.10 4.3.0

# The launcher takes JVM options, then a class and its arguments.
write_zookeeper_launcher() {
  printf '#!/usr/bin/env bash\nexec java -cp %q "$@"\n' "$2" >"$out/zookeeper-$1"
  chmod +x "$out/zookeeper-$1"
}

for version in 3.9.4 3.4.6; do
  [[ -x $out/zookeeper-$version ]] && continue
  mvn --quiet --batch-mode -Dstyle.color=never --file "$here/zookeeper/pom.xml" \
    -Dzookeeper.version="$version" -DoutputDirectory="$out/zookeeper-$version-jars" \
    dependency:copy-dependencies
  write_zookeeper_launcher "$version" "$out/zookeeper-$version-jars/*"
done
write_zookeeper_launcher 3.8 /usr/share/java/zookeeper.jar:/usr/share/java/metrics-core.jar:/usr/share/java/snappy-java.jar
