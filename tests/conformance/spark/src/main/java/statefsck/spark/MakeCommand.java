package statefsck.spark;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.spark.deploy.DeployMessages;
import org.apache.spark.deploy.DeployMessages.MasterStateResponse;
import scala.reflect.ClassTag;

/** Populates a new store. The Master runs until the JVM halts, so it removes no records. */
final class MakeCommand {
  private MakeCommand() {}

  static void run(String mode, Path dir, Map<String, String> settings, Path scratch)
      throws Exception {
    if (Files.createDirectories(dir).toFile().list().length > 0) {
      throw new IllegalArgumentException("not empty: " + dir);
    }
    Fence.allowOnly(port -> true);
    switch (mode) {
      case "filesystem" -> {
        Path store = Files.createDirectory(dir.resolve("recovery"));
        fill(HostedMaster.start(Settings.filesystem(store, settings)), dir, scratch);
      }
      case "zookeeper" -> {
        HostedZooKeeper zookeeper = new HostedZooKeeper(dir);
        var conf = Settings.zookeeper(zookeeper.connect(), "/spark", settings);
        fill(HostedMaster.start(conf), dir, scratch);
        // Without a connection, the Master cannot reacquire the leader latch.
        Fence.allowOnly(port -> false);
        zookeeper.expireSessions();
      }
      default -> throw new IllegalArgumentException("unknown mode: " + mode);
    }
  }

  private static void fill(HostedMaster master, Path dir, Path scratch) throws Exception {
    require(master, master::wasElected);
    String url = master.rpcEnv().address().toSparkURL();
    Peers.startWorker(url, scratch.resolve("work"));
    require(master, () -> ask(master).workers().length == 1);
    Peers.startAppWithSecrets(url);
    Peers.startAppWithEmoji(url);
    Peers.submitSupervisedDriver(url);
    require(
        master,
        () -> ask(master).activeApps().length == 2 && ask(master).activeDrivers().length == 1);
    Manifest.write(master, dir.resolve("manifest.json"));
  }

  /** The Master handles one message at a time, so everything in its response has been persisted. */
  private static MasterStateResponse ask(HostedMaster master) {
    ClassTag<MasterStateResponse> type = ClassTag.apply(MasterStateResponse.class);
    return master.self().askSync(DeployMessages.RequestMasterState$.MODULE$, type);
  }

  private static void require(HostedMaster master, BooleanSupplier condition) throws Exception {
    if (!master.await(condition)) {
      throw new IllegalStateException("the Master failed: " + FirstError.get());
    }
  }
}
