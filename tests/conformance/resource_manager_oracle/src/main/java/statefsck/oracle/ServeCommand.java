package statefsck.oracle;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ha.HAServiceProtocol.HAServiceState;
import org.apache.hadoop.yarn.conf.HAUtil;

/** Keeps an RM running on a store, in place, until stdin closes. */
final class ServeCommand {
  private ServeCommand() {}

  static int run(Backend backend, String place, Map<String, String> overrides, PrintStream out)
      throws Exception {
    Map<String, String> settings = new HashMap<>(overrides);
    boolean web = Boolean.parseBoolean(settings.getOrDefault("oracle.web", "true"));
    try (Store store = Store.open(backend, place);
        HostedRm rm = new HostedRm(web ? HostedRm.Extra.WEB_APP : HostedRm.Extra.NONE)) {
      Configuration conf = Settings.of(store, settings);
      try {
        rm.boot(conf);
      } catch (RuntimeException | Error e) {
        Throwable failure = Objects.requireNonNullElse(ExitTrap.death(), e);
        out.println(EvaluateCommand.JSON.toJson(Verdict.inactive(failure)));
        return 1;
      }
      if (HAUtil.isHAEnabled(conf) && HAUtil.isAutomaticFailoverEnabled(conf)) {
        awaitElection(rm, conf.getLong("oracle.election-wait-ms", 5000));
      }
      if (isActive(rm)) {
        rm.waitUntilIdle();
      }
      if (ExitTrap.death() != null) {
        out.println(EvaluateCommand.JSON.toJson(Verdict.inactive(ExitTrap.death())));
        return 1;
      }
      Map<String, Object> status = new LinkedHashMap<>();
      status.put("active", isActive(rm));
      status.put("ha_state", rm.getRMContext().getHAServiceState().name());
      status.put("web_port", web ? rm.webPort() : null);
      status.put("connect", store.settings().get("hadoop.zk.address"));
      out.println(EvaluateCommand.JSON.toJson(status));
      System.in.transferTo(OutputStream.nullOutputStream());
    }
    return 0;
  }

  /** An RM does not signal a lost election, so it is assumed standby after {@code waitMs}. */
  private static void awaitElection(HostedRm rm, long waitMs) throws InterruptedException {
    long deadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(waitMs);
    while (!isActive(rm) && System.nanoTime() < deadline) {
      Thread.sleep(10);
    }
  }

  private static boolean isActive(HostedRm rm) {
    // The RM holds its own monitor through a transition, so this waits for one in progress.
    synchronized (rm) {
      return rm.getRMContext().getHAServiceState() == HAServiceState.ACTIVE;
    }
  }
}
