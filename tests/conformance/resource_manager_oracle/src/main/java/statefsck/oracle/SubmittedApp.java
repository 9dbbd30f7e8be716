package statefsck.oracle;

import org.apache.hadoop.io.DataInputByteBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.ApplicationClientProtocol;
import org.apache.hadoop.yarn.api.ApplicationMasterProtocol;
import org.apache.hadoop.yarn.api.protocolrecords.FinishApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetApplicationReportRequest;
import org.apache.hadoop.yarn.api.protocolrecords.GetNewApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.KillApplicationRequest;
import org.apache.hadoop.yarn.api.protocolrecords.RegisterApplicationMasterRequest;
import org.apache.hadoop.yarn.api.protocolrecords.SubmitApplicationRequest;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.YarnApplicationState;
import org.apache.hadoop.yarn.security.AMRMTokenIdentifier;
import org.apache.hadoop.yarn.server.resourcemanager.rmapp.attempt.RMAppAttemptState;

/** One app, driven as its client and its ApplicationMaster would drive it. */
final class SubmittedApp {
  private static final String CRASH =
      """
      Exception from container-launch.
      Exit code: 1
      java.lang.OutOfMemoryError: Java heap space
      \tat com.example.pipeline.ApplicationMaster.plan(ApplicationMaster.java:212)
      """;

  private final Cluster cluster;
  private final Job job;
  private final ApplicationClientProtocol client;
  private final ApplicationId id;
  private ApplicationMasterProtocol master;
  private ContainerId container;

  SubmittedApp(Cluster cluster, Job job) throws Exception {
    this.cluster = cluster;
    this.job = job;
    client = cluster.client(job.user());
    id = client.getNewApplication(GetNewApplicationRequest.newInstance()).getApplicationId();
    client.submitApplication(SubmitApplicationRequest.newInstance(job.context(id)));
  }

  ApplicationId id() {
    return id;
  }

  /** Lets the node receive the next attempt's container, then registers as its AM. */
  SubmittedApp launch() throws Exception {
    cluster.await(
        "a container for " + id,
        () -> {
          cluster.node.heartbeat();
          return cluster.node.hasLaunch();
        });
    SimulatedNode.Launch launch = cluster.node.takeLaunch();
    container = launch.id();
    DataInputByteBuffer bytes = new DataInputByteBuffer();
    bytes.reset(launch.context().getTokens());
    Credentials credentials = new Credentials();
    credentials.readTokenStorageStream(bytes);
    register(
        credentials.getAllTokens().stream()
            .filter(token -> token.getKind().equals(AMRMTokenIdentifier.KIND_NAME))
            .findFirst()
            .orElseThrow());
    return this;
  }

  /** Registers as an unmanaged AM, whose token comes in the app's report. */
  void attach() throws Exception {
    cluster.await("a token for " + id, () -> report().getAMRMToken() != null);
    var token = report().getAMRMToken();
    register(
        new Token<>(
            token.getIdentifier().array(),
            token.getPassword().array(),
            new Text(token.getKind()),
            new Text()));
  }

  SubmittedApp crash() throws Exception {
    exit(1, CRASH);
    return this;
  }

  void finish(FinalApplicationStatus status, String diagnostics) throws Exception {
    String history = "http://localhost:19888/history/" + id;
    var request = FinishApplicationMasterRequest.newInstance(status, diagnostics, history);
    cluster.await(
        id + " to unregister", () -> master.finishApplicationMaster(request).getIsUnregistered());
    exit(0, "");
  }

  void kill() throws Exception {
    var request = KillApplicationRequest.newInstance(id);
    cluster.await(id + " to die", () -> client.forceKillApplication(request).getIsKillCompleted());
    if (container != null) {
      exit(143, "Container killed on request.");
    }
  }

  SubmittedApp awaitState(YarnApplicationState state) throws Exception {
    cluster.await(id + " to be " + state, () -> report().getYarnApplicationState() == state);
    return this;
  }

  private void register(Token<?> token) throws Exception {
    // The attempt becomes LAUNCHED only after the node responds, and no protocol exposes that.
    var app = cluster.rm.getRMContext().getRMApps().get(id);
    cluster.await(
        id + " to launch",
        () -> app.getCurrentAppAttempt().getAppAttemptState() == RMAppAttemptState.LAUNCHED);
    master = cluster.master(job.user(), token);
    master.registerApplicationMaster(
        RegisterApplicationMasterRequest.newInstance("localhost", 0, "http://localhost:4040"));
    awaitState(YarnApplicationState.RUNNING);
    cluster.node.heartbeat();
    cluster.rm.waitUntilIdle();
  }

  private void exit(int status, String diagnostics) throws Exception {
    cluster.node.exit(container, status, diagnostics);
    cluster.rm.waitUntilIdle();
  }

  private ApplicationReport report() throws Exception {
    return client
        .getApplicationReport(GetApplicationReportRequest.newInstance(id))
        .getApplicationReport();
  }
}
