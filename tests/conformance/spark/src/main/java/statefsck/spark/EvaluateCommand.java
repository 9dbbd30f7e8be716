package statefsck.spark;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.apache.spark.SparkConf;
import statefsck.harness.Directories;

/** Handles each request on stdin by starting a Master on the requested store. */
final class EvaluateCommand {
  static final Gson JSON = new GsonBuilder().serializeNulls().disableHtmlEscaping().create();

  private static final class Request {
    String mode = "";
    String path;
    String connect;
    String dir = "/spark";
    Map<String, String> conf = Map.of();
  }

  private EvaluateCommand() {}

  static void run(Path scratch, PrintStream out) throws IOException {
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      Map<String, Object> reply;
      try {
        Request request = JSON.fromJson(line, Request.class);
        reply =
            switch (request.mode) {
              case "filesystem" -> evaluateDirectory(request, scratch.resolve("store"));
              case "zookeeper" -> evaluateZnodes(request);
              default -> throw new IllegalArgumentException("unknown mode: " + request.mode);
            };
      } catch (Exception e) {
        reply = Map.of("oracle_error", e.toString());
      }
      out.println(JSON.toJson(reply));
    }
  }

  private static Map<String, Object> evaluateDirectory(Request request, Path copy) throws Exception {
    Fence.allowOnly(port -> false);
    try {
      Directories.copy(Path.of(Objects.requireNonNull(request.path, "path")), copy);
      Map<String, Object> verdict =
          evaluate(
              Settings.filesystem(copy, request.conf),
              master -> false,
              () -> copy.toFile().isDirectory() ? List.of(copy.toFile().list()) : List.of());
      verdict.computeIfPresent(
          "error", (key, error) -> error.toString().replace(copy.toString(), "STORE"));
      return verdict;
    } finally {
      Directories.delete(copy);
    }
  }

  private static Map<String, Object> evaluateZnodes(Request request) throws Exception {
    int zookeeper = Settings.port(Objects.requireNonNull(request.connect, "connect"));
    Fence.allowOnly(port -> port == zookeeper);
    Znodes znodes = new Znodes(request.connect, request.dir);
    try {
      SparkConf conf = Settings.zookeeper(request.connect, request.dir, request.conf);
      return evaluate(conf, znodes::outranks, znodes::names);
    } finally {
      znodes.close();
    }
  }

  private static Map<String, Object> evaluate(
      SparkConf conf, Predicate<HostedMaster> losesElection, Supplier<List<String>> names)
      throws Exception {
    Map<String, Object> verdict = new LinkedHashMap<>();
    HostedMaster master = HostedMaster.start(conf);
    try {
      if (master.await(master::hasStarted)
          && master.await(() -> master.wasElected() || losesElection.test(master))) {
        master.endRecoveryWait();
      }
      verdict.put("alive", master.stateName().equals("ALIVE"));
      verdict.put("state", master.stateName());
      verdict.put("error", FirstError.get());
      verdict.put("recovered", master.recovered());
    } finally {
      master.shutDown();
    }
    List<String> stored = names.get().stream().sorted().toList();
    verdict.put("left", stored.stream().filter(EvaluateCommand::isRecord).toList());
    verdict.put("others", stored.stream().filter(name -> !isRecord(name)).toList());
    return verdict;
  }

  private static boolean isRecord(String name) {
    return name.startsWith("app_") || name.startsWith("driver_") || name.startsWith("worker_");
  }
}
