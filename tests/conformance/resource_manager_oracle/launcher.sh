#!/usr/bin/env bash
# Runs the oracle built in this directory. Usage: launcher.sh JDK_HOME COMMAND [ARG...]
set -euo pipefail

build=$(dirname "$0")
jdk=$1
shift

if [[ ${1:-} == load ]]; then
  # A getChildren response for 100,000 apps exceeds the default jute.maxbuffer.
  options=(-XX:MaxRAMPercentage=60 -Djute.maxbuffer=67108864)
else
  options=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms256m -Xmx8g) # ZooKeeper 3.4.6 allocates any length that it reads.
  options+=(-javaagent:"$(echo "$build"/lib/byte-buddy-agent-*.jar)")
fi
read -ra extra <<<"${ORACLE_JAVA_OPTS:-}"

export LC_ALL=C.UTF-8
exec "$jdk/bin/java" "${options[@]}" -da -XX:-OmitStackTraceInFastThrow \
  --add-opens java.base/java.lang=ALL-UNNAMED --add-opens java.base/java.util=ALL-UNNAMED \
  -XX:+IgnoreUnrecognizedVMOptions --enable-native-access=ALL-UNNAMED \
  --sun-misc-unsafe-memory-access=allow \
  -Djava.net.preferIPv4Stack=true -Doracle.hostname="$(uname -n)" -Doracle.log="${ORACLE_LOG:-OFF}" \
  "${extra[@]}" -cp "$build/classes:$build/lib/*" statefsck.oracle.Main "$@"
