#!/usr/bin/env bash
# Starts the JVM for ROLE from the build in this directory. Usage: launcher.sh ROLE [ARG...]
set -euo pipefail

build=$(dirname "$0")
role=$1
shift

options=(-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xms128m -Xmx2g)
log=WARN,stderr
case $role in
  cluster)
    if (($# == 0)); then
      echo "usage: cluster WORK_DIR [ha] [kerberos] [tls] [key=value...]" >&2
      exit 2
    fi
    if [[ -e $1/conf ]]; then
      echo "cluster: $1 has been used before; give each cluster a new directory" >&2
      exit 2
    fi
    mkdir -p "$1/conf" "$1/logs" "$1/tmp"
    HADOOP_CONF_DIR=$(cd "$1/conf" && pwd)
    HADOOP_OPTS=
    CLUSTER_LOG_FILE=$1/logs/hdfs.log
    log=${CLUSTER_LOG:-WARN},file
    main=(statefsck.cluster.Main)
    ;;
  hdfs) main=(statefsck.cluster.Shell) ;;
  load)
    if (($# == 0)); then
      echo "usage: load HDFS_URI [key=value...]" >&2
      exit 2
    fi
    options=(-XX:MaxRAMPercentage=60)
    # The oracle requires a local directory argument; the URI setting overrides it.
    main=(statefsck.cluster.HdfsOracle load filesystem /)
    main+=("yarn.resourcemanager.fs.state-store.uri=$1")
    shift
    ;;
  evaluate)
    log=ERROR,file
    options+=(-javaagent:"$(echo "$build"/lib/byte-buddy-agent-*.jar)")
    main=(statefsck.cluster.HdfsOracle evaluate)
    ;;
  rm | nm)
    log=INFO,file
    main=(statefsck.cluster.Daemon "$role")
    ;;
  am)
    log=INFO,stderr
    main=(statefsck.cluster.JobMaster)
    ;;
esac

if [[ -f ${HADOOP_CONF_DIR:-}/hadoop-env.sh ]]; then
  # shellcheck source=/dev/null
  source "$HADOOP_CONF_DIR/hadoop-env.sh"
fi
read -ra extra <<<"${HADOOP_OPTS:-} ${CLUSTER_JAVA_OPTS:-}"

export LC_ALL=C.UTF-8
export CLASSPATH
CLASSPATH=$(<"$build/classpath")${HADOOP_CONF_DIR:+:$HADOOP_CONF_DIR}
exec "$build/jdk/bin/java" "${options[@]}" -da -XX:-OmitStackTraceInFastThrow -XX:-UsePerfData \
  -XX:SharedArchiveFile="$build/classes.jsa" -Xlog:disable \
  --add-opens java.base/java.lang=ALL-UNNAMED --add-opens java.base/java.util=ALL-UNNAMED \
  --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow \
  --add-opens java.security.jgss/sun.security.krb5=ALL-UNNAMED \
  -Djava.net.preferIPv4Stack=true -Doracle.hostname="$HOSTNAME" -Dcluster.launcher="$0" \
  -Dcluster.log="$log" -Dcluster.log.file="${CLUSTER_LOG_FILE:-}" \
  "${extra[@]}" "${main[@]}" "$@"
