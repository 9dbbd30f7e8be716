#!/usr/bin/env bash
# Runs the oracle built in this directory. Usage: launcher.sh JDK_HOME COMMAND [ARG...]
set -euo pipefail

build=$(dirname "$0")
jdk=$1
shift

# A driver record contains the submitter's entire environment, so the JVM gets a synthetic one.
# Spark binds its web UI to SPARK_LOCAL_IP.
environment=(LC_ALL=C.UTF-8 PATH=/usr/bin:/bin SPARK_HOME=/opt/spark SPARK_LOCAL_IP=127.0.0.1
  SPARK_LOCAL_HOSTNAME=127.0.0.1 SPARK_USER=etl HADOOP_USER_NAME=etl
  DB_PASSWORD=FAKE-PASSWORD-driver-env)

options=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms256m -Xmx1g -XX:-OmitStackTraceInFastThrow)
options+=(-javaagent:"$(echo "$build"/lib/byte-buddy-agent-*.jar)"
  -XX:+IgnoreUnrecognizedVMOptions --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow)
for package in java.lang java.lang.invoke java.net java.nio java.util sun.nio.ch; do
  options+=(--add-opens "java.base/$package=ALL-UNNAMED")
done
read -ra extra <<<"${ORACLE_JAVA_OPTS:-}"

exec env -i "${environment[@]}" "$jdk/bin/java" "${options[@]}" -Djava.io.tmpdir="${TMPDIR:-/tmp}" \
  -Djava.net.preferIPv4Stack=true -Doracle.hostname="$(uname -n)" -Doracle.log="${ORACLE_LOG:-OFF}" \
  "${extra[@]}" -cp "$build/classes:$build/lib/*" statefsck.spark.Main "$@"
