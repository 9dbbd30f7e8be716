package statefsck.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.SafeModeAction;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManagerTestUtil;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider;

/** The NameNodes and DataNodes. A DataNode keeps its index across restarts. */
final class Hdfs {
  static final int DATA_NODES = 2;
  static final int IDLE_CONNECTION_MS = 500;

  private static final String SERVICE = "cluster";

  private final MiniDFSCluster cluster;
  private final DistributedFileSystem fs;
  private final List<String> web = new ArrayList<>();
  private final List<DataNode> dataNodes;
  private final Map<Integer, MiniDFSCluster.DataNodeProperties> stopped = new HashMap<>();
  private final boolean ha;
  private int active;

  /** Starts HDFS and writes the configuration directory. */
  Hdfs(Site site, Path work, boolean ha, boolean tls) throws Exception {
    this.ha = ha;
    var service = new MiniDFSNNTopology.NSConf(ha ? SERVICE : null);
    for (int i = 1; i <= (ha ? 2 : 1); i++) {
      String suffix = ha ? "." + SERVICE + ".nn" + i : "";
      int rpcPort = site.freePort();
      int httpPort = site.freePort();
      int httpsPort = site.freePort();
      site.set("dfs.namenode.rpc-address" + suffix, address(rpcPort));
      site.set("dfs.namenode.http-address" + suffix, address(httpPort));
      site.set("dfs.namenode.https-address" + suffix, address(httpsPort));
      site.set("fs.defaultFS", "hdfs://" + (ha ? SERVICE : address(rpcPort)));
      web.add(address(tls ? httpsPort : httpPort));
      var node = new MiniDFSNNTopology.NNConf(ha ? "nn" + i : null);
      service.addNN(node.setIpcPort(rpcPort).setHttpPort(httpPort));
    }
    if (ha) {
      site.set("dfs.nameservices", SERVICE);
      site.set("dfs.ha.namenodes." + SERVICE, "nn1,nn2");
      site.set(
          "dfs.client.failover.proxy.provider." + SERVICE,
          ConfiguredFailoverProxyProvider.class.getName());
    }
    site.write();
    cluster =
        new MiniDFSCluster.Builder(site.configuration(), work.resolve("dfs").toFile())
            .nnTopology(new MiniDFSNNTopology().addNameservice(service))
            .numDataNodes(DATA_NODES)
            .storagesPerDatanode(1)
            .build();
    if (ha) {
      cluster.transitionToActive(active);
    }
    dataNodes = cluster.getDataNodes();
    awaitReports();
    fs = (DistributedFileSystem) FileSystem.newInstance(site.configuration());
  }

  DistributedFileSystem fs() {
    return fs;
  }

  List<String> web() {
    return web;
  }

  File storage(int index) {
    return cluster.getInstanceStorageDir(index, 0);
  }

  DataNode running(int index) {
    if (stopped.containsKey(index)) {
      throw new IllegalStateException("DataNode " + index + " is stopped");
    }
    return dataNodes.get(index);
  }

  /** May be called again for a stopped DataNode, with {@code dead} to mark it as dead. */
  Map<String, Object> stopDataNode(int index, boolean dead) {
    String name = dataNodes.get(index).getDatanodeId().getXferAddr();
    stopped.computeIfAbsent(index, i -> cluster.stopDataNode(name));
    for (int i = 0; dead && i < web.size(); i++) {
      BlockManagerTestUtil.noticeDeadDatanode(cluster.getNameNode(i), name);
    }
    return Map.of();
  }

  Map<String, Object> startDataNode(int index) throws Exception {
    if (!stopped.containsKey(index)) {
      throw new IllegalStateException("DataNode " + index + " is not stopped");
    }
    cluster.restartDataNode(stopped.remove(index), true);
    List<DataNode> all = cluster.getDataNodes();
    dataNodes.set(index, all.get(all.size() - 1));
    awaitReports();
    return Map.of();
  }

  /** Makes a new directory an encryption zone. */
  Map<String, Object> encrypt(org.apache.hadoop.fs.Path directory) throws Exception {
    KeyProvider keys = nameNode().getNamesystem().getProvider();
    keys.createKey(directory.getName(), KeyProvider.options(fs.getConf()));
    keys.flush();
    fs.mkdirs(directory);
    fs.createEncryptionZone(directory, directory.getName());
    return Map.of();
  }

  Map<String, Object> safeMode(boolean on) throws IOException {
    SafeModeAction action = on ? SafeModeAction.SAFEMODE_ENTER : SafeModeAction.SAFEMODE_LEAVE;
    return Map.of("safemode", nameNode().getRpcServer().setSafeMode(action, false));
  }

  Map<String, Object> failover() throws Exception {
    if (!ha) {
      throw new IllegalStateException("the cluster was started without ha");
    }
    cluster.transitionToStandby(active);
    active = 1 - active;
    cluster.transitionToActive(active);
    awaitReports();
    return Map.of("active", active);
  }

  /** Restarts the active NameNode, which stays in safe mode if blocks are missing. */
  Map<String, Object> restartNameNode() throws Exception {
    cluster.restartNameNode(active, false);
    // A client that still has a connection to the old NameNode would fail its next call.
    Thread.sleep(2L * IDLE_CONNECTION_MS);
    if (ha) {
      cluster.transitionToActive(active);
    }
    awaitReports();
    return Map.of("safemode", nameNode().isInSafeMode());
  }

  /** Returns once the active NameNode has a fresh block report from each running DataNode. */
  void awaitReports() throws Exception {
    var known = nameNode().getNamesystem().getBlockManager().getDatanodeManager();
    for (DataNode node : cluster.getDataNodes()) {
      Wait.until("a DataNode has started", node::isDatanodeFullyStarted);
      Wait.until(
          "a DataNode has registered",
          () -> {
            var seen = known.getDatanode(node.getDatanodeUuid());
            return seen != null && seen.isAlive() && seen.getIpcPort() == node.getIpcPort();
          });
    }
    cluster.triggerHeartbeats();
    cluster.triggerBlockReports();
  }

  private NameNode nameNode() {
    return cluster.getNameNode(active);
  }

  private static String address(int port) {
    return Defaults.LOOPBACK + ":" + port;
  }
}
