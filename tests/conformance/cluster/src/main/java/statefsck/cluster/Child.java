package statefsck.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;

/**
 * A child JVM that exchanges JSON lines and exits when its stdin closes, so it is never orphaned.
 */
final class Child {
  static final String LAUNCHER = System.getProperty("cluster.launcher");

  private static final long STOP_SECONDS = 30;
  private static final Deque<Child> started = new ArrayDeque<>();

  private final Process process;
  private final Path stderr;

  Child(Path work, String role, Path log) throws IOException {
    Files.createDirectories(log.getParent());
    stderr = work.resolve("logs/" + role + ".err");
    ProcessBuilder builder = new ProcessBuilder("bash", LAUNCHER, role).directory(work.toFile());
    builder.environment().put("HADOOP_CONF_DIR", work.resolve("conf").toString());
    builder.environment().put("CLUSTER_LOG_FILE", log.toString());
    process = builder.redirectError(ProcessBuilder.Redirect.appendTo(stderr.toFile())).start();
    started.push(this);
  }

  static void stopAll() {
    started.forEach(Child::closeInput);
    started.forEach(Child::stop);
  }

  boolean isAlive() {
    return process.isAlive();
  }

  JsonObject ask(Object request) throws Exception {
    process.getOutputStream().write((Request.JSON.toJson(request) + "\n").getBytes(UTF_8));
    process.getOutputStream().flush();
    return read();
  }

  /** Stops the child on timeout, since a late response would be matched to the next request. */
  JsonObject read() throws Exception {
    FutureTask<String> line = new FutureTask<>(process.inputReader(UTF_8)::readLine);
    new Thread(line).start();
    try {
      String text = line.get(Wait.TIMEOUT_SECONDS, TimeUnit.SECONDS);
      if (text == null) {
        throw new IOException("a JVM ended without an answer; see " + stderr);
      }
      return Request.JSON.fromJson(text, JsonObject.class);
    } catch (Exception e) {
      stop();
      throw e;
    }
  }

  void stop() {
    closeInput();
    process.onExit().completeOnTimeout(process, STOP_SECONDS, TimeUnit.SECONDS).join();
    process.destroyForcibly().onExit().join();
  }

  private void closeInput() {
    try {
      if (isAlive()) {
        process.getOutputStream().close();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
