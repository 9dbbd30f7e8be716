package statefsck.oracle;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeoutException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.impl.MetricsSystemImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.service.ServiceOperations;
import org.apache.hadoop.yarn.event.EventHandler;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.AMLauncherEvent;
import org.apache.hadoop.yarn.server.resourcemanager.amlauncher.ApplicationMasterLauncher;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore.RMState;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.QueueMetrics;
import org.apache.hadoop.yarn.server.resourcemanager.scheduler.event.SchedulerEvent;
import org.apache.hadoop.yarn.webapp.WebApp;
import org.apache.log4j.Logger;

/** Hadoop's ResourceManager, run inside this JVM. Instances can run in sequence, one at a time. */
final class HostedRm extends ResourceManager {
  /** The service to run in addition to recovery and the RPC services. */
  enum Extra {
    NONE,
    WEB_APP,
    AM_LAUNCHER
  }

  private final Extra extra;
  private final Set<Integer> loadedKeyIds = new TreeSet<>();
  private final Set<String> loadedReservations = new TreeSet<>();
  private final List<Service> stores = new ArrayList<>();
  private EventHandler<SchedulerEvent> schedulerDispatcher;

  HostedRm(Extra extra) {
    this.extra = extra;
  }

  /** Starts as ResourceManager.main does. Throws on failure; close the RM in either case. */
  void boot(Configuration conf) {
    ExitTrap.arm();
    DefaultMetricsSystem.setMiniClusterMode(true);
    init(conf);
    start();
  }

  /** Waits until an active RM has handled every event, or has tried to exit. */
  void waitUntilIdle() throws InterruptedException, TimeoutException {
    List<Object> dispatchers =
        List.of(
            rmContext.getDispatcher(),
            schedulerDispatcher,
            Reflection.field(rmContext.getStateStore(), "dispatcher"));
    Object tokens = rmContext.getRMDelegationTokenSecretManager();
    new Quiescence(dispatchers, (Thread) Reflection.field(tokens, "tokenRemoverThread")).await();
  }

  Set<Integer> loadedKeyIds() {
    return loadedKeyIds;
  }

  Set<String> loadedReservations() {
    return loadedReservations;
  }

  int webPort() {
    return ((WebApp) Reflection.field(this, "webApp")).getListenerAddress().getPort();
  }

  @Override
  public void recover(RMState state) throws Exception {
    state
        .getRMDTSecretManagerState()
        .getMasterKeyState()
        .forEach(key -> loadedKeyIds.add(key.getKeyId()));
    if (Reflection.has(state, "getReservationState")) {
      for (Object plan : ((Map<?, ?>) Reflection.call(state, "getReservationState")).values()) {
        ((Map<?, ?>) plan).keySet().forEach(id -> loadedReservations.add(String.valueOf(id)));
      }
    }
    super.recover(state);
  }

  @Override
  protected EventHandler<SchedulerEvent> createSchedulerEventDispatcher() {
    stores.add(rmContext.getStateStore());
    schedulerDispatcher = super.createSchedulerEventDispatcher();
    return schedulerDispatcher;
  }

  /** Recovery can send a node a request to stop an AM; never connect to an address from a store. */
  @Override
  protected ApplicationMasterLauncher createAMLauncher() {
    if (extra == Extra.AM_LAUNCHER) {
      return super.createAMLauncher();
    }
    return new ApplicationMasterLauncher(rmContext) {
      @Override
      public void handle(AMLauncherEvent event) {}
    };
  }

  @Override
  protected void startWepApp() {
    if (extra == Extra.WEB_APP) {
      super.startWepApp();
    }
  }

  /** Stops the RM and clears its static state. */
  @Override
  public void stop() {
    try {
      super.stop();
    } catch (RuntimeException e) {
      // After a partial start, stop() may throw on uninitialized services.
      Logger.getLogger(HostedRm.class).warn("unclean stop", e);
    }
    // After a failed start the RM creates a new set of active services, which it never stops.
    ServiceOperations.stopQuietly(activeServices);
    // Hadoop 2 can also leave the store open, and never cancels its scheduler's timer.
    stores.forEach(ServiceOperations::stopQuietly);
    Threads.endTimers();
    QueueMetrics.clearQueueMetrics();
    DefaultMetricsSystem.shutdown();
    DefaultMetricsSystem.setInstance(new MetricsSystemImpl());
  }
}
