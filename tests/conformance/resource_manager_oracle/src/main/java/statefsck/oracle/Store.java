package statefsck.oracle;

import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.zookeeper.server.persistence.FileTxnSnapLog;

/** The settings for an RM's store. For a ZooKeeper data directory, runs a server until closed. */
final class Store implements Closeable {
  private static final Pattern CONNECT =
      Pattern.compile("((127\\.0\\.0\\.1|localhost):\\d+,?)+(/.*)?");
  private static final int TICK_MS = 2000;

  private final Map<String, String> settings = new HashMap<>();
  private FileTxnSnapLog zooKeeperFiles;
  private ServerCnxnFactory zooKeeperListener;

  private Store(Backend backend) {
    settings.put("yarn.resourcemanager.store.class", backend.storeClass);
  }

  /** Opens a directory, or for ZooKeeper a connect string if {@code place} looks like one. */
  static Store open(Backend backend, String place) throws IOException, InterruptedException {
    boolean remote = backend == Backend.ZOOKEEPER && CONNECT.matcher(place).matches();
    return remote ? connect(place) : openDirectory(backend, Path.of(place));
  }

  static Store connect(String address) {
    if (!CONNECT.matcher(address).matches()) {
      throw new IllegalArgumentException("not a loopback ZooKeeper address: " + address);
    }
    Store store = new Store(Backend.ZOOKEEPER);
    store.useZooKeeper(address);
    return store;
  }

  static Store openDirectory(Backend backend, Path directory) throws IOException, InterruptedException {
    if (!Files.isDirectory(directory)) {
      throw new IllegalArgumentException("not a directory: " + directory);
    }
    Store store = new Store(backend);
    Path path = directory.toAbsolutePath();
    switch (backend) {
      case FILESYSTEM ->
          store.settings.put("yarn.resourcemanager.fs.state-store.uri", "file://" + path);
      case LEVELDB ->
          store.settings.put("yarn.resourcemanager.leveldb-state-store.path", path.toString());
      case ZOOKEEPER -> store.startZooKeeper(path);
    }
    return store;
  }

  /** The RM settings that select this store. */
  Map<String, String> settings() {
    return settings;
  }

  @Override
  public void close() throws IOException {
    if (zooKeeperListener != null) {
      zooKeeperListener.shutdown();
    }
    if (zooKeeperFiles != null) {
      zooKeeperFiles.close();
    }
  }

  private void startZooKeeper(Path directory) throws IOException, InterruptedException {
    ZooKeeperServer server = new ZooKeeperServer(directory.toFile(), directory.toFile(), TICK_MS);
    zooKeeperFiles = server.getTxnLogFactory();
    try {
      // Loading first means that unreadable files fail before any thread or socket exists.
      server.startdata();
      zooKeeperListener = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 0);
      zooKeeperListener.startup(server);
    } catch (IOException | RuntimeException e) {
      close();
      throw e;
    }
    useZooKeeper("127.0.0.1:" + zooKeeperListener.getLocalPort());
  }

  private void useZooKeeper(String address) {
    settings.put("yarn.resourcemanager.zk-address", address);
    settings.put("hadoop.zk.address", address);
  }
}
