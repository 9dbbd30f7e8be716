package statefsck.spark;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.spark.util.SparkUncaughtExceptionHandler;
import statefsck.harness.Arguments;
import statefsck.harness.Directories;

/** Parses the command line and prepares the JVM for hosting Masters. */
public final class Main {
  private static final String USAGE =
      """
      usage: spark-VERSION evaluate
             spark-VERSION make filesystem|zookeeper DIR [key=value...]
             spark-VERSION serve 127.0.0.1:PORT ZNODE [key=value...]""";

  private Main() {}

  public static void main(String[] args) throws IOException {
    PrintStream out =
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    Path scratch = Files.createTempDirectory("statefsck-spark");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Directories.delete(scratch)));
    int status = 1;
    try {
      isolate(scratch);
      status = run(List.of(args), scratch, out);
    } catch (Exception | Error e) {
      e.printStackTrace();
    }
    try {
      Directories.delete(scratch);
    } finally {
      Fence.halt(status);
    }
  }

  private static int run(List<String> args, Path scratch, PrintStream out) throws Exception {
    if (args.equals(List.of("evaluate"))) {
      EvaluateCommand.run(scratch, out);
      return 0;
    }
    if (args.size() < 3 || !List.of("make", "serve").contains(args.get(0))) {
      System.err.println(USAGE);
      return 2;
    }
    Map<String, String> settings = Arguments.parseSettings(args.subList(3, args.size()));
    if (args.get(0).equals("make")) {
      MakeCommand.run(args.get(1), Path.of(args.get(2)), settings, scratch);
      return 0;
    }
    return ServeCommand.run(args.get(1), args.get(2), settings, out);
  }

  /** Must run before any Spark or network class loads, since they read these properties once. */
  private static void isolate(Path scratch) throws IOException {
    // With a private hosts file, a host name found in a store is never looked up.
    String hosts = "127.0.0.1 localhost " + System.getProperty("oracle.hostname") + "\n";
    System.setProperty(
        "jdk.net.hosts.file", Files.writeString(scratch.resolve("hosts"), hosts).toString());
    System.setProperty("java.io.tmpdir", scratch.toString());
    // Netty's native sockets would bypass Fence.
    System.setProperty("io.netty.transport.noNative", "true");
    System.setProperty("zookeeper.forceSync", "no");
    System.setProperty("zookeeper.preAllocSize", "16");
    System.setProperty("zookeeper.sasl.client", "false");
    FirstError.install();
    Fence.install();
    // As in Master.main: of all uncaught throwables, only OutOfMemoryError ends the process.
    Thread.setDefaultUncaughtExceptionHandler(new SparkUncaughtExceptionHandler(false));
  }
}
