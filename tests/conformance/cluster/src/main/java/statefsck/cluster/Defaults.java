package statefsck.cluster;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.FileSystemRMStateStore;
import statefsck.oracle.NoGroups;

/** Overrides of Hadoop's defaults: a small cluster on loopback with short timeouts. */
final class Defaults {
  static final String RM = "yarn.resourcemanager.";
  static final String NM = "yarn.nodemanager.";
  static final String LOOPBACK = "127.0.0.1";
  static final List<String> RM_LISTENERS =
      List.of(
          "address",
          "scheduler.address",
          "resource-tracker.address",
          "admin.address",
          "webapp.address");

  private static final String CAPACITY = "yarn.scheduler.capacity.";

  private Defaults() {}

  static void apply(Site site, Path work) throws IOException {
    site.set("hadoop.tmp.dir", work.resolve("tmp"));
    site.set("yarn.node-attribute.fs-store.root-dir", work.resolve("node-attribute").toUri());
    site.set("hadoop.security.group.mapping", NoGroups.class.getName());
    hdfs(site);
    retries(site);
    resourceManager(site);
    nodeManager(site, work);
  }

  private static void hdfs(Site site) {
    site.set("dfs.replication", 1);
    site.set("dfs.permissions.enabled", true);
    site.set("dfs.heartbeat.interval", 1);
    site.set("dfs.datanode.https.address", LOOPBACK + ":0");
    site.set("dfs.namenode.redundancy.considerLoad", false);
    // Disables the scanners, so corruption is undetected until a test reads or reports it.
    site.set("dfs.datanode.scan.period.hours", -1);
    site.set("dfs.datanode.directoryscan.interval", -1);
  }

  private static void retries(Site site) {
    site.set("dfs.client.retry.window.base", 10);
    site.set("dfs.client.retry.interval-ms.get-last-block-length", 50);
    site.set("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", 5);
    site.set("dfs.client.block.write.locateFollowingBlock.retries", 12);
    site.set("dfs.client.failover.sleep.base.millis", 20);
    site.set("dfs.client.failover.sleep.max.millis", 200);
    site.set("ipc.client.connection.maxidletime", Hdfs.IDLE_CONNECTION_MS);
    site.set("ipc.client.connect.retry.interval", 100);
    site.set(RM + "fs.state-store.retry-policy-spec", "100,3");
    site.set(RM + "connect.retry-interval.ms", 250);
  }

  private static void resourceManager(Site site) throws IOException {
    site.set(RM + "recovery.enabled", true);
    site.set(RM + "store.class", FileSystemRMStateStore.class.getName());
    site.set(RM + "fs.state-store.uri", "/rmstore");
    site.set(RM + "hostname", LOOPBACK);
    site.set(RM + "bind-host", LOOPBACK);
    for (String listener : RM_LISTENERS) {
      site.set(RM + listener, LOOPBACK + ":" + site.freePort());
    }
    site.set(RM + "nodemanagers.heartbeat-interval-ms", 100);
    site.set(RM + "work-preserving-recovery.scheduling-wait-ms", 1000);
    site.set("yarn.scheduler.minimum-allocation-mb", Jobs.CONTAINER_MB);
    site.set(CAPACITY + "maximum-am-resource-percent", 1);
    site.set(CAPACITY + "root.queues", "default,etl");
    site.set(CAPACITY + "root.default.capacity", 50);
    site.set(CAPACITY + "root.etl.capacity", 50);
  }

  private static void nodeManager(Site site, Path work) {
    site.set(NM + "hostname", LOOPBACK);
    site.set(NM + "bind-host", LOOPBACK);
    for (String listener : List.of("address", "localizer.address", "webapp.address")) {
      site.set(NM + listener, LOOPBACK + ":0");
    }
    site.set(NM + "local-dirs", work.resolve("nm"));
    site.set(NM + "log-dirs", work.resolve("logs/containers"));
    site.set(NM + "pmem-check-enabled", false);
    site.set(NM + "vmem-check-enabled", false);
    site.set(NM + "container-monitor.enabled", false);
    site.set(NM + "disk-health-checker.max-disk-utilization-per-disk-percentage", 100);
  }
}
