package statefsck.oracle;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import com.google.gson.annotations.SerializedName;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import statefsck.harness.Directories;

/** Starts an RM on each store named on stdin and prints what it recovered, a JSON line each. */
final class EvaluateCommand {
  static final Gson JSON = new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

  private static final class Request {
    String backend;
    String path;
    String connect;
    Map<String, String> conf;

    @SerializedName("in_place")
    boolean inPlace;
  }

  private final Path copy;

  EvaluateCommand(Path scratch) {
    copy = scratch.resolve("store");
  }

  void run(PrintStream out) throws IOException {
    OneRsaKey.install();
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      if (!line.isBlank()) {
        out.println(JSON.toJson(answer(line)).replace(copy.toString(), "STORE"));
      }
    }
  }

  /** An error response has no "active" field, so it cannot be mistaken for a verdict. */
  private Map<String, Object> answer(String line) {
    try {
      return evaluate(JSON.fromJson(line, Request.class));
    } catch (Exception e) {
      return Map.of("oracle_error", e.toString());
    } finally {
      Directories.delete(copy);
    }
  }

  private Map<String, Object> evaluate(Request request) throws Exception {
    Backend backend = Backend.named(request.backend);
    Map<String, String> overrides = Objects.requireNonNullElse(request.conf, Map.of());
    if (backend == Backend.ZOOKEEPER && request.connect != null) {
      return recover(Store.connect(request.connect), overrides);
    }
    Path directory = Path.of(Objects.requireNonNull(request.path, "the request has no path"));
    if (!request.inPlace) {
      Directories.copy(directory, copy);
      directory = copy;
    }
    Store store;
    try {
      store = Store.openDirectory(backend, directory);
    } catch (IOException zooKeeperCannotStart) {
      return Verdict.inactive(zooKeeperCannotStart);
    }
    return recover(store, overrides);
  }

  private static Map<String, Object> recover(Store store, Map<String, String> overrides)
      throws Exception {
    try (store;
        HostedRm rm = new HostedRm(HostedRm.Extra.NONE)) {
      try {
        rm.boot(Settings.of(store, overrides));
      } catch (RuntimeException | Error e) {
        return Verdict.inactive(Objects.requireNonNullElse(ExitTrap.death(), e));
      }
      rm.waitUntilIdle();
      return ExitTrap.death() == null ? Verdict.active(rm) : Verdict.inactive(ExitTrap.death());
    }
  }
}
