package statefsck.cluster;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.apache.hadoop.service.AbstractService;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.server.nodemanager.NodeManager;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** Runs the RM's or NodeManager's main, prints the startup result, and exits when stdin closes. */
public final class Daemon {
  private static final PrintStream out = System.out;
  private static final AtomicBoolean reported = new AtomicBoolean();
  private static volatile Service daemon;

  private Daemon() {}

  public static void main(String[] args) throws Exception {
    System.setOut(System.err);
    System.setProperty("java.io.tmpdir", Path.of("tmp").toAbsolutePath().toString());
    AbstractService.registerGlobalListener(
        service -> {
          if (service instanceof ResourceManager || service instanceof NodeManager) {
            daemon = service;
          }
        });
    // Both mains log a failed start and then exit.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> report(false)));
    new Thread(Daemon::exitWithStdin).start();
    if (args[0].equals("rm")) {
      ResourceManager.main(new String[0]);
    } else {
      NodeManager.main(new String[0]);
    }
    report(true);
  }

  private static void report(boolean active) {
    if (reported.getAndSet(true)) {
      return;
    }
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("active", active);
    fields.put("error", active ? null : failure());
    if (daemon instanceof ResourceManager rm) {
      fields.put("epoch", active ? rm.getRMContext().getEpoch() : null);
    }
    out.println(Request.JSON.toJson(fields));
  }

  private static String failure() {
    if (daemon == null || daemon.getFailureCause() == null) {
      return "the daemon exited; see its log";
    }
    Throwable root = ExceptionUtils.getRootCause(daemon.getFailureCause());
    return root.getClass().getName() + ": " + root.getMessage();
  }

  private static void exitWithStdin() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException e) {
      e.printStackTrace();
    }
    ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
    if (daemon instanceof NodeManager) {
      // A graceful stop would wait for the RM, which may have exited.
      Runtime.getRuntime().halt(0);
    }
    System.exit(0);
  }
}
