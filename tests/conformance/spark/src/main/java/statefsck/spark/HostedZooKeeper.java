package statefsck.spark;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;

/** A ZooKeeper server on 127.0.0.1 that writes {@code version-2} into a directory. */
final class HostedZooKeeper {
  private final ZooKeeperServer server;
  private final ServerCnxnFactory listener;

  HostedZooKeeper(Path directory) throws IOException, InterruptedException {
    server = new ZooKeeperServer(directory.toFile(), directory.toFile(), 2000);
    listener = ServerCnxnFactory.createFactory(new InetSocketAddress(Fence.LOOPBACK, 0), 0);
    listener.startup(server);
  }

  String connect() {
    return Fence.LOOPBACK + ":" + listener.getLocalPort();
  }

  /** Closes every session as a session timeout would, which deletes the ephemeral latch znodes. */
  void expireSessions() throws InterruptedException {
    for (long session : List.copyOf(server.getZKDatabase().getSessions())) {
      server.closeSession(session);
    }
    while (!server.getZKDatabase().getSessions().isEmpty()) {
      Thread.sleep(10);
    }
  }
}
