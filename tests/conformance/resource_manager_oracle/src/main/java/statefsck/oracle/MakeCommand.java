package statefsck.oracle;

import com.google.gson.GsonBuilder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** Creates a store by running jobs across four RM starts, and lists them in a manifest. */
final class MakeCommand {
  static final Duration LIFETIME = Duration.ofDays(60 * 365);

  private static final List<String> USERS = List.of("alice", "bob", "etl");
  private static final List<List<Job>> LIVES =
      List.of(
          List.of(
              new Job(Scenario.SUCCEEDED, "etl", "daily-ingest"),
              new Job(Scenario.SUCCEEDED_THIRD_ATTEMPT, "alice", "résumé indexer"),
              new Job(Scenario.KILLED, "bob", "用户画像 📊")),
          List.of(
              new Job(Scenario.FAILED, "bob", "تقرير يومي"),
              new Job(Scenario.REJECTED, "etl", "hive: INSERT OVERWRITE \"sales\""),
              new Job(Scenario.RUNNING, "etl", "clickstream sessionizer")),
          List.of(
              new Job(Scenario.FINISHED_FAILED, "alice", "추천 모델 학습"),
              new Job(Scenario.KILLED_UNLAUNCHED, "bob", "distcp"),
              new Job(Scenario.RUNNING_THIRD_ATTEMPT, "alice", "fraud scoring")),
          List.of(
              new Job(Scenario.SUCCEEDED_SECOND_ATTEMPT, "bob", "pi\testimate"),
              new Job(Scenario.RUNNING_WINDOW, "etl", "поток заказов"),
              new Job(Scenario.UNMANAGED, "alice", "notebook"),
              new Job(Scenario.ACCEPTED, "bob", "weekly-rollup")));

  private final List<Object> apps = new ArrayList<>();
  private final List<Object> tokens = new ArrayList<>();
  private final List<String> reservations = new ArrayList<>();
  private final List<Token> issued = new ArrayList<>();

  private MakeCommand() {}

  static int run(Backend backend, Path directory, Map<String, String> overrides) throws Exception {
    try (Stream<Path> entries = Files.list(Files.createDirectories(directory))) {
      if (entries.findAny().isPresent()) {
        throw new IllegalArgumentException("not empty: " + directory);
      }
    }
    // Low enough that ZooKeeper leaves real snapshots with transactions after them.
    System.setProperty("zookeeper.snapCount", "100");
    Map<String, String> settings = clusterSettings();
    settings.putAll(overrides);

    MakeCommand make = new MakeCommand();
    try (Store store = Store.openDirectory(backend, directory);
        SimulatedNode node = new SimulatedNode(Settings.of(store, settings))) {
      for (int life = 0; life < LIVES.size(); life++) {
        try (HostedRm rm = new HostedRm(HostedRm.Extra.AM_LAUNCHER)) {
          rm.boot(Settings.of(store, settings));
          rm.waitUntilIdle();
          make.live(life, new Cluster(rm, node));
          rm.waitUntilIdle();
          if (ExitTrap.death() != null) {
            throw new IllegalStateException("the RM died", ExitTrap.death());
          }
        }
      }
    }
    // LevelDB's text logs are not part of the store, and contain local paths.
    Files.deleteIfExists(directory.resolve("yarn-rm-state/LOG"));
    Files.deleteIfExists(directory.resolve("yarn-rm-state/LOG.old"));
    Files.writeString(directory.resolve("manifest.json"), make.manifest(backend, overrides));
    return 0;
  }

  private static Map<String, String> clusterSettings() {
    Map<String, String> settings = new LinkedHashMap<>();
    String lifetime = Long.toString(LIFETIME.toMillis());
    settings.put(Settings.RM + "delegation.key.update-interval", lifetime);
    settings.put(Settings.RM + "delegation.token.renew-interval", lifetime);
    settings.put(
        Settings.RM + "delegation.token.max-lifetime", Long.toString(2 * LIFETIME.toMillis()));
    settings.put(Settings.RM + "am.max-attempts", "4");
    settings.put(Settings.RM + "work-preserving-recovery.scheduling-wait-ms", "0");
    settings.put(Settings.RM + "webapp.address", "127.0.0.1:8088"); // Printed, never bound.
    settings.put(Settings.RM + "reservation-system.enable", "true");
    settings.put(Settings.CAPACITY + "root.queues", "default," + Reservations.QUEUE);
    settings.put(Settings.CAPACITY + "root.default.capacity", "70");
    settings.put(Settings.CAPACITY + "root." + Reservations.QUEUE + ".capacity", "30");
    settings.put(Settings.CAPACITY + "root." + Reservations.QUEUE + ".reservable", "true");
    settings.put(Settings.CAPACITY + "maximum-am-resource-percent", "0.9");
    // Containers are then allocated only on a heartbeat, which the scenarios control.
    settings.put(Settings.CAPACITY + "schedule-asynchronously.enable", "false");
    // With a single node, a failed AM must be allowed back on it.
    settings.put(Settings.RM + "am-scheduling.node-blacklisting-enabled", "false");
    return settings;
  }

  private void live(int life, Cluster cluster) throws Exception {
    for (int i = 0; i < 2; i++) {
      String owner = USERS.get(issued.size() % USERS.size());
      issued.add(cluster.issueToken(owner));
      String tokenState = issued.size() == 1 ? "renewed" : issued.size() == 3 ? "cancelled" : "issued";
      tokens.add(ordered("sequence", issued.size(), "owner", owner, "fate", tokenState));
    }
    if (life == 2) {
      cluster.renewToken(issued.get(0));
      cluster.cancelToken(issued.get(2));
    }
    if (life >= 2 && Reservations.areStored(cluster)) {
      reservations.add(Reservations.submit(cluster, "etl", Duration.ofDays(life)));
    }
    for (Job job : LIVES.get(life)) {
      SubmittedApp app = new SubmittedApp(cluster, job);
      job.scenario().play(app);
      app.awaitState(job.scenario().state);
      apps.add(
          ordered(
              "id", app.id().toString(),
              "scenario", job.scenario().toString(),
              "user", job.user(),
              "name", job.name(),
              "queue", job.queue(),
              "state", job.scenario().state,
              "final_status", job.scenario().finalStatus,
              "epoch", life));
    }
  }

  private String manifest(Backend backend, Map<String, String> overrides) {
    Object manifest =
        ordered(
            "hadoop", YarnVersionInfo.getVersion(),
            "backend", backend.toString(),
            "conf", overrides,
            "next_epoch", LIVES.size(),
            "apps", apps,
            "tokens", tokens,
            "reservations", reservations);
    return new GsonBuilder().setPrettyPrinting().disableHtmlEscaping().create().toJson(manifest)
        + "\n";
  }

  private static Map<Object, Object> ordered(Object... keysAndValues) {
    Map<Object, Object> map = new LinkedHashMap<>();
    for (int i = 0; i < keysAndValues.length; i += 2) {
      map.put(keysAndValues[i], keysAndValues[i + 1]);
    }
    return map;
  }
}
