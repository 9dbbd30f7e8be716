package statefsck.spark;

import java.io.OutputStream;
import java.io.PrintStream;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.FutureTask;

/** Runs a Master on a ZooKeeper store, in place, until stdin closes. */
final class ServeCommand {
  private ServeCommand() {}

  static int run(String connect, String dir, Map<String, String> settings, PrintStream out)
      throws Exception {
    int zookeeper = Settings.port(connect);
    Fence.allowOnly(port -> port == zookeeper);
    var input = new FutureTask<>(() -> System.in.transferTo(OutputStream.nullOutputStream()));
    new Thread(input).start();

    HostedMaster master = HostedMaster.start(Settings.zookeeper(connect, dir, settings));
    try {
      master.await(() -> master.wasElected() || input.isDone());
      // A Master that fails on a record keeps the latch; one that failed to start never had it.
      boolean leader = master.wasElected() || (master.hasStarted() && master.hasFailed());
      Map<String, Object> line = new LinkedHashMap<>();
      line.put("leader", leader);
      line.put("state", master.stateName());
      line.put("error", FirstError.get());
      line.put("web_port", leader ? master.webPort() : null);
      out.println(EvaluateCommand.JSON.toJson(line));
      if (!leader) {
        return 1;
      }
      input.get();
      return 0;
    } finally {
      master.shutDown();
    }
  }
}
