package statefsck.cluster;

import com.google.gson.JsonObject;
import java.nio.file.Path;
import java.util.Map;

/** The RM, the NodeManager and the oracle. Each runs in a separate JVM, since an RM may exit. */
final class Yarn {
  private final Path work;
  private Child oracle;
  private Child rm;
  private Child nm;

  Yarn(Path work) {
    this.work = work;
  }

  JsonObject evaluate(org.apache.hadoop.fs.Path store, JsonObject overrides) throws Exception {
    if (!isAlive(oracle)) {
      oracle = new Child(work, "evaluate", work.resolve("logs/oracle.log"));
    }
    // The oracle requires a local directory argument; this setting overrides it.
    JsonObject conf = new JsonObject();
    conf.addProperty(Defaults.RM + "fs.state-store.uri", store.toString());
    overrides.entrySet().forEach(entry -> conf.add(entry.getKey(), entry.getValue()));
    JsonObject verdict =
        oracle.ask(Map.of("backend", "filesystem", "path", "tmp", "in_place", true, "conf", conf));
    if (verdict.has("oracle_error")) {
      throw new IllegalStateException(verdict.get("oracle_error").getAsString());
    }
    return verdict;
  }

  JsonObject startRm(Path log) throws Exception {
    if (isAlive(rm)) {
      throw new IllegalStateException("the RM is already running");
    }
    rm = new Child(work, "rm", log);
    JsonObject outcome = rm.read();
    if (!outcome.get("active").getAsBoolean()) {
      rm.stop();
    }
    return outcome;
  }

  Map<String, Object> stopRm() {
    boolean running = isAlive(rm);
    if (running) {
      rm.stop();
    }
    return Map.of("was_running", running);
  }

  /** Returns once the NodeManager has registered. */
  Map<String, Object> startNm() throws Exception {
    if (isAlive(nm) || !isAlive(rm)) {
      throw new IllegalStateException("start_nm needs a running RM and no NodeManager");
    }
    nm = new Child(work, "nm", work.resolve("logs/nm.log"));
    JsonObject outcome = nm.read();
    if (!outcome.get("active").getAsBoolean()) {
      nm.stop();
      throw new IllegalStateException(outcome.get("error").getAsString());
    }
    return Map.of();
  }

  private static boolean isAlive(Child child) {
    return child != null && child.isAlive();
  }
}
