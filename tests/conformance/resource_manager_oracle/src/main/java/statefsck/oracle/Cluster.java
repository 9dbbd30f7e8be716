package statefsck.oracle;

import java.net.InetSocketAddress;
import java.security.PrivilegedAction;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.SecurityUtil;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.CancelDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetDelegationTokenRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RenewDelegationTokenRequest;
import org.apache.hadoop.yarn.api.records.Token;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.server.api.ResourceTracker;

/** A running RM and its one node, accessed through the client, AM and NodeManager RPC protocols. */
final class Cluster {
  private static final String RENEWER = "yarn";
  private static final long TIMEOUT_SECONDS = 60;

  final HostedRm rm;
  final SimulatedNode node;

  Cluster(HostedRm rm, SimulatedNode node) throws Exception {
    this.rm = rm;
    this.node = node;
    UserGroupInformation daemon = UserGroupInformation.createRemoteUser(RENEWER);
    node.register(proxy(ResourceTracker.class, daemon, address("resource-tracker.address")));
    rm.waitUntilIdle();
  }

  ApplicationClientProtocol client(String user) {
    UserGroupInformation caller = UserGroupInformation.createRemoteUser(user);
    return proxy(ApplicationClientProtocol.class, caller, address("address"));
  }

  ApplicationMasterProtocol master(String user, org.apache.hadoop.security.token.Token<?> token) {
    InetSocketAddress address = address("scheduler.address");
    SecurityUtil.setTokenService(token, address);
    UserGroupInformation caller = UserGroupInformation.createRemoteUser(user);
    caller.addToken(token);
    return proxy(ApplicationMasterProtocol.class, caller, address);
  }

  Token issueToken(String owner) throws Exception {
    return client(owner)
        .getDelegationToken(GetDelegationTokenRequest.newInstance(RENEWER))
        .getRMDelegationToken();
  }

  void renewToken(Token token) throws Exception {
    client(RENEWER).renewDelegationToken(RenewDelegationTokenRequest.newInstance(token));
  }

  void cancelToken(Token token) throws Exception {
    client(RENEWER).cancelDelegationToken(CancelDelegationTokenRequest.newInstance(token));
  }

  /** Polls {@code condition}, waiting until the RM is idle before each evaluation. */
  void await(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
    for (rm.waitUntilIdle(); !condition.call(); rm.waitUntilIdle()) {
      if (ExitTrap.death() != null) {
        throw new IllegalStateException("the RM died", ExitTrap.death());
      }
      if (System.nanoTime() > deadline) {
        throw new TimeoutException("waiting for " + what);
      }
      Thread.sleep(10);
    }
  }

  /** The RM writes the ports that it bound back into its configuration. */
  private InetSocketAddress address(String key) {
    return rm.getConfig().getSocketAddr(Settings.RM + key, null, 0);
  }

  private <T> T proxy(Class<T> protocol, UserGroupInformation caller, InetSocketAddress address) {
    Configuration conf = rm.getConfig();
    PrivilegedAction<Object> connect = () -> YarnRPC.create(conf).getProxy(protocol, address, conf);
    return protocol.cast(caller.doAs(connect));
  }
}
