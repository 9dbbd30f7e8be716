package statefsck.oracle;

import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** The RM's configuration: Hadoop's defaults with recovery enabled, loopback and short retries. */
final class Settings {
  static final String RM = "yarn.resourcemanager.";
  static final String CAPACITY = "yarn.scheduler.capacity.";

  private static final List<String> LISTENERS =
      List.of(
          "address",
          "scheduler.address",
          "resource-tracker.address",
          "admin.address",
          "webapp.address",
          "webapp.https.address");
  private static final Configuration BASE = base();

  private Settings() {}

  static YarnConfiguration of(Store store, Map<String, String> overrides) {
    YarnConfiguration conf = new YarnConfiguration(BASE);
    store.settings().forEach(conf::set);
    // With HA, each RM id requires separate addresses.
    for (String id : overrides.getOrDefault(RM + "ha.rm-ids", "").split(",")) {
      String suffix = id.isBlank() ? "" : "." + id.trim();
      LISTENERS.forEach(listener -> conf.set(RM + listener + suffix, "127.0.0.1:0"));
    }
    overrides.forEach(conf::set);
    return conf;
  }

  private static Configuration base() {
    // The RM reloads its configuration several times during startup. Copying the defaults as plain
    // values avoids parsing their XML each time.
    Configuration conf = new Configuration(false);
    new YarnConfiguration().forEach(entry -> conf.set(entry.getKey(), entry.getValue()));

    conf.setBoolean(RM + "recovery.enabled", true);
    conf.set(RM + "hostname", "127.0.0.1");
    conf.set(RM + "bind-host", "127.0.0.1");
    // By default, all of a user's RMs share one directory for this.
    conf.set("yarn.node-attribute.fs-store.root-dir", "file://${hadoop.tmp.dir}/node-attribute");

    for (String pool : List.of("", "scheduler.", "resource-tracker.", "admin.")) {
      conf.setInt(RM + pool + "client.thread-count", 1);
    }
    conf.setInt(RM + "history-writer.multi-threaded-dispatcher.pool-size", 1);
    conf.setInt(RM + "fs.state-store.num-retries", 0);
    for (String prefix : List.of(RM + "zk-", "hadoop.zk.")) {
      conf.setInt(prefix + "num-retries", 3);
      conf.setInt(prefix + "retry-interval-ms", 10);
    }
    conf.setClass("fs.file.impl", ForklessFileSystem.class, FileSystem.class);
    // Users in a store are not local accounts, so they have no groups to look up.
    conf.set("hadoop.security.group.mapping", NoGroups.class.getName());
    return conf;
  }
}
