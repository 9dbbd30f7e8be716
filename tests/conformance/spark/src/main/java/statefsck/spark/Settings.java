package statefsck.spark;

import java.nio.file.Path;
import java.util.Map;
import org.apache.spark.SparkConf;

/** Builds the configuration of a Master for each kind of store. */
final class Settings {
  private Settings() {}

  static SparkConf filesystem(Path directory, Map<String, String> extra) {
    return master(extra)
        .set("spark.deploy.recoveryMode", "FILESYSTEM")
        .set("spark.deploy.recoveryDirectory", directory.toString());
  }

  static SparkConf zookeeper(String connect, String dir, Map<String, String> extra) {
    return master(extra)
        .set("spark.deploy.recoveryMode", "ZOOKEEPER")
        .set("spark.deploy.zookeeper.url", connect)
        .set("spark.deploy.zookeeper.dir", dir);
  }

  /** The port of a connect string, which must name one server on 127.0.0.1. */
  static int port(String connect) {
    if (!connect.matches("127\\.0\\.0\\.1:\\d+")) {
      throw new IllegalArgumentException("expected 127.0.0.1:PORT: " + connect);
    }
    return Integer.parseInt(connect.substring(connect.indexOf(':') + 1));
  }

  private static SparkConf master(Map<String, String> extra) {
    SparkConf conf = new SparkConf(false).set("spark.master.rest.enabled", "false");
    extra.forEach(conf::set);
    return conf;
  }
}
