package statefsck.oracle;

import java.io.Closeable;
import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ConcurrentSkipListSet;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.yarn.api.ContainerManagementProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainerRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersRequest;
import org.apache.hadoop.yarn.api.protocolrecords.StartContainersResponse;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerState;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.NodeId;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.ipc.YarnRPC;
import org.apache.hadoop.yarn.server.api.ResourceTracker;
import org.apache.hadoop.yarn.server.api.protocolrecords.NMContainerStatus;
import org.apache.hadoop.yarn.server.api.protocolrecords.NodeHeartbeatRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerRequest;
import org.apache.hadoop.yarn.server.api.protocolrecords.RegisterNodeManagerResponse;
import org.apache.hadoop.yarn.server.api.records.NodeHealthStatus;
import org.apache.hadoop.yarn.server.api.records.NodeStatus;
import org.apache.hadoop.yarn.server.utils.BuilderUtils;
import org.apache.hadoop.yarn.util.Records;
import org.apache.hadoop.yarn.util.YarnVersionInfo;

/** A NodeManager stub that uses the real protocols, runs nothing, and heartbeats on demand. */
final class SimulatedNode implements Closeable {
  record Launch(ContainerId id, ContainerLaunchContext context) {}

  private final Server server;
  private final NodeId id;
  private final Queue<Launch> launches = new ConcurrentLinkedQueue<>();
  private final Set<ContainerId> running = new ConcurrentSkipListSet<>();
  private ResourceTracker tracker;
  private RegisterNodeManagerResponse registration;
  private int responseId;

  SimulatedNode(Configuration conf) {
    // The protocol's methods differ between releases, so it is implemented by a proxy.
    Class<?> protocol = ContainerManagementProtocol.class;
    Object service =
        Proxy.newProxyInstance(protocol.getClassLoader(), new Class<?>[] {protocol}, this::answer);
    InetSocketAddress address = new InetSocketAddress("127.0.0.1", 0);
    server = YarnRPC.create(conf).getServer(protocol, service, address, conf, null, 1);
    server.start();
    id = NodeId.newInstance("localhost", server.getListenerAddress().getPort());
  }

  /** Registers with a restarted RM, and reports the containers that are still running. */
  void register(ResourceTracker newTracker) throws Exception {
    RegisterNodeManagerRequest request = Records.newRecord(RegisterNodeManagerRequest.class);
    request.setNodeId(id);
    request.setHttpPort(8042);
    request.setResource(Resource.newInstance(65536, 32));
    request.setNMVersion(YarnVersionInfo.getVersion());
    request.setContainerStatuses(running.stream().map(SimulatedNode::survivor).toList());
    tracker = newTracker;
    registration = tracker.registerNodeManager(request);
    responseId = 0;
    heartbeat();
  }

  void heartbeat() throws Exception {
    report(List.of());
  }

  void exit(ContainerId container, int status, String diagnostics) throws Exception {
    running.remove(container);
    report(
        List.of(
            ContainerStatus.newInstance(container, ContainerState.COMPLETE, diagnostics, status)));
  }

  boolean hasLaunch() {
    return !launches.isEmpty();
  }

  Launch takeLaunch() {
    return launches.remove();
  }

  @Override
  public void close() {
    server.stop();
  }

  private void report(List<ContainerStatus> completed) throws Exception {
    List<ContainerStatus> containers = new ArrayList<>(completed);
    for (ContainerId container : running) {
      containers.add(ContainerStatus.newInstance(container, ContainerState.RUNNING, "", 0));
    }
    NodeStatus status = Records.newRecord(NodeStatus.class);
    status.setNodeId(id);
    status.setResponseId(responseId);
    status.setContainersStatuses(containers);
    status.setNodeHealthStatus(NodeHealthStatus.newInstance(true, "", System.currentTimeMillis()));
    NodeHeartbeatRequest request = Records.newRecord(NodeHeartbeatRequest.class);
    request.setNodeStatus(status);
    request.setLastKnownContainerTokenMasterKey(registration.getContainerTokenMasterKey());
    request.setLastKnownNMTokenMasterKey(registration.getNMTokenMasterKey());
    responseId = tracker.nodeHeartbeat(request).getResponseId();
  }

  private Object answer(Object proxy, Method method, Object[] args) throws IOException {
    if (!(args[0] instanceof StartContainersRequest request)) {
      return Records.newRecord(method.getReturnType());
    }
    List<ContainerId> started = new ArrayList<>();
    for (StartContainerRequest start : request.getStartContainerRequests()) {
      ContainerId container =
          BuilderUtils.newContainerTokenIdentifier(start.getContainerToken()).getContainerID();
      started.add(container);
      running.add(container);
      launches.add(new Launch(container, start.getContainerLaunchContext()));
    }
    return StartContainersResponse.newInstance(Map.of(), started, Map.of());
  }

  private static NMContainerStatus survivor(ContainerId container) {
    NMContainerStatus status = Records.newRecord(NMContainerStatus.class);
    status.setContainerId(container);
    status.setContainerState(ContainerState.RUNNING);
    status.setAllocatedResource(Resource.newInstance(2048, 1));
    status.setPriority(Priority.newInstance(0));
    status.setDiagnostics("");
    return status;
  }
}
