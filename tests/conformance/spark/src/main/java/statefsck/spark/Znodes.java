package statefsck.spark;

import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.zookeeper.KeeperException;
import org.apache.zookeeper.ZooKeeper;

/** The oracle's own read-only view of a store in a running ZooKeeper. */
final class Znodes {
  private final ZooKeeper client;
  private final String dir;

  Znodes(String connect, String dir) throws IOException, InterruptedException {
    CountDownLatch connected = new CountDownLatch(1);
    this.client = new ZooKeeper(connect, 30_000, event -> connected.countDown());
    this.dir = dir;
    if (!connected.await(10, TimeUnit.SECONDS)) {
      client.close();
      throw new IOException("no ZooKeeper at " + connect);
    }
  }

  List<String> names() {
    return children(dir + "/master_status");
  }

  /** Whether this Master has joined the election and another node sorts before its own. */
  boolean outranks(HostedMaster master) {
    Object latch = Internals.field(Internals.field(master, "leaderElectionAgent"), "leaderLatch");
    Object own = ((AtomicReference<?>) Internals.field(latch, "ourPath")).get();
    return own != null
        && children(dir + "/leader_election").stream()
            .min(Comparator.comparing(name -> name.replaceFirst(".*latch-", "")))
            .filter(first -> !own.toString().endsWith("/" + first))
            .isPresent();
  }

  void close() throws InterruptedException {
    client.close();
  }

  private List<String> children(String path) {
    try {
      return client.getChildren(path, false);
    } catch (KeeperException.NoNodeException | KeeperException.NoAuthException e) {
      return List.of();
    } catch (KeeperException | InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
