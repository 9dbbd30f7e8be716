package statefsck.oracle;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import statefsck.harness.Arguments;
import statefsck.harness.Directories;

/** Parses the command line and prepares the JVM for hosting ResourceManagers. */
public final class Main {
  private static final String USAGE =
      """
      usage: hadoop-VERSION evaluate
             hadoop-VERSION make BACKEND DIR [key=value...]
             hadoop-VERSION load BACKEND PATH_OR_CONNECT [key=value...]
             hadoop-VERSION format BACKEND PATH_OR_CONNECT [key=value...]
             hadoop-VERSION serve BACKEND PATH_OR_CONNECT [key=value...]
      BACKEND is filesystem, leveldb or zookeeper.""";

  private Main() {}

  public static void main(String[] args) throws IOException {
    PrintStream out =
        new PrintStream(new FileOutputStream(FileDescriptor.out), true, StandardCharsets.UTF_8);
    System.setOut(System.err);
    Path scratch = Files.createTempDirectory("statefsck-oracle");
    Runtime.getRuntime().addShutdownHook(new Thread(() -> Directories.delete(scratch)));
    int status = 1;
    try {
      isolate(scratch);
      status = run(List.of(args), scratch, out);
    } catch (Exception | Error e) {
      e.printStackTrace();
    }
    ExitTrap.exit(status);
  }

  private static int run(List<String> args, Path scratch, PrintStream out) throws Exception {
    if (args.equals(List.of("evaluate"))) {
      new EvaluateCommand(scratch).run(out);
      return 0;
    }
    if (args.size() < 3 || !List.of("make", "load", "format", "serve").contains(args.get(0))) {
      System.err.println(USAGE);
      return 2;
    }
    Backend backend = Backend.named(args.get(1));
    String place = args.get(2);
    Map<String, String> settings = Arguments.parseSettings(args.subList(3, args.size()));
    return switch (args.get(0)) {
      case "make" -> MakeCommand.run(backend, Path.of(place), settings);
      case "load" -> LoadCommand.run(backend, place, settings, out);
      case "format" -> FormatCommand.run(backend, place, settings);
      default -> ServeCommand.run(backend, place, settings, out);
    };
  }

  /** Must run before any Hadoop or network class loads, since they read these properties once. */
  private static void isolate(Path scratch) throws IOException {
    // The RM writes its canonical host name into diagnostics. This makes that name "localhost",
    // and keeps host names found in a store from ever being looked up.
    String hosts = "127.0.0.1 localhost " + System.getProperty("oracle.hostname") + "\n";
    // ZooKeeper 3.4.14 takes a host name from InetSocketAddress.toString, which Java 14 changed.
    hosts += "127.0.0.1 127.0.0.1/<unresolved> localhost/<unresolved>\n";
    System.setProperty(
        "jdk.net.hosts.file", Files.writeString(scratch.resolve("hosts"), hosts).toString());
    System.setProperty("java.io.tmpdir", scratch.toString());
    System.setProperty("hadoop.tmp.dir", scratch.toString());
    System.setProperty("hadoop.metrics.init.mode", "standby");
    System.setProperty("zookeeper.forceSync", "no");
    System.setProperty("zookeeper.preAllocSize", "16");
    System.setProperty("zookeeper.jmx.log4j.disable", "true");

    Level printed = Level.toLevel(System.getProperty("oracle.log"), Level.OFF);
    Logger.getRootLogger().setLevel(printed.isGreaterOrEqual(Level.ERROR) ? Level.ERROR : printed);
  }
}
