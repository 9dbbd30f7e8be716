package statefsck.cluster;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.commons.text.StringEscapeUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.HdfsConfiguration;

/** Collects the cluster's settings and writes them as a Hadoop configuration directory. */
final class Site {
  private final Path directory;
  private final Map<String, String> overrides;
  private final Map<String, String> settings = new TreeMap<>();
  private final List<String> environment = new ArrayList<>();
  private final List<String> properties = new ArrayList<>();
  private final Set<Integer> ports = new HashSet<>();

  Site(Path work, Map<String, String> overrides) {
    directory = work.resolve("conf");
    this.overrides = overrides;
    settings.putAll(overrides);
  }

  /** Does nothing if the command line has set this key. */
  void set(String key, Object value) {
    settings.put(key, overrides.getOrDefault(key, value.toString()));
  }

  /** Sets a system property in this JVM and in each one that uses the directory. */
  void property(String key, Object value) {
    System.setProperty(key, value.toString());
    properties.add("-D" + key + "=" + value);
  }

  /** Sets an environment variable for each JVM that uses the directory. */
  void export(String name, Object value) {
    environment.add("export " + name + "=" + quote(value.toString()));
  }

  /** Returns a loopback port that is free now and was not returned before. */
  int freePort() throws IOException {
    while (true) {
      try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
        if (ports.add(socket.getLocalPort())) {
          return socket.getLocalPort();
        }
      }
    }
  }

  Configuration configuration() {
    Configuration conf = new HdfsConfiguration();
    settings.forEach(conf::set);
    return conf;
  }

  void write() throws IOException {
    Map<String, Map<String, String>> files = new TreeMap<>();
    settings.forEach(
        (key, value) -> files.computeIfAbsent(fileOf(key), f -> new TreeMap<>()).put(key, value));
    for (var file : files.entrySet()) {
      write(file.getKey(), file.getValue());
    }
    List<String> lines = new ArrayList<>(environment);
    lines.add("export HADOOP_OPTS=" + quote(String.join(" ", properties)));
    Files.write(directory.resolve("hadoop-env.sh"), lines);
  }

  void write(String name, Map<String, String> values) throws IOException {
    StringBuilder xml = new StringBuilder("<?xml version=\"1.0\"?>\n<configuration>\n");
    values.forEach(
        (key, value) ->
            xml.append(
                "  <property>\n    <name>%s</name>\n    <value>%s</value>\n  </property>\n"
                    .formatted(
                        StringEscapeUtils.escapeXml10(key), StringEscapeUtils.escapeXml10(value))));
    Files.writeString(directory.resolve(name), xml.append("</configuration>\n"));
  }

  static String quote(String word) {
    return "'" + word.replace("'", "'\\''") + "'";
  }

  private static String fileOf(String key) {
    if (key.startsWith("yarn.scheduler.capacity.")) {
      return "capacity-scheduler.xml";
    }
    if (key.startsWith("yarn.")) {
      return "yarn-site.xml";
    }
    return key.startsWith("dfs.") ? "hdfs-site.xml" : "core-site.xml";
  }
}
