package statefsck.cluster;

import java.io.BufferedReader;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.log4j.Logger;

/** Starts the cluster, prints its addresses, and handles requests until stdin closes. */
public final class Main {
  private static final List<String> MODES = List.of("ha", "kerberos", "tls");

  private final Hdfs hdfs;
  private final Yarn yarn;
  private final Jobs jobs;

  private Main(Path work, Hdfs hdfs) {
    this.hdfs = hdfs;
    yarn = new Yarn(work);
    jobs = new Jobs(work);
  }

  public static void main(String[] args) {
    PrintStream out = System.out;
    var in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    System.setOut(System.err);
    System.setIn(InputStream.nullInputStream());
    int status = 0;
    try {
      Main main = start(Path.of(args[0]).toRealPath(), List.of(args).subList(1, args.length), out);
      for (String line = in.readLine(); line != null; line = in.readLine()) {
        if (!line.isBlank()) {
          out.println(Request.JSON.toJson(main.answer(line)));
        }
      }
    } catch (Exception | Error e) {
      out.println(Request.JSON.toJson(failure(e)));
      status = 1;
    }
    Child.stopAll();
    // HDFS is never restarted from this directory, so a graceful shutdown is unnecessary.
    Runtime.getRuntime().halt(status);
  }

  private static Main start(Path work, List<String> args, PrintStream out) throws Exception {
    Map<String, String> overrides = new LinkedHashMap<>();
    for (String arg : args) {
      String[] pair = arg.split("=", 2);
      if (pair.length == 2) {
        overrides.put(pair[0], pair[1]);
      } else if (!MODES.contains(arg)) {
        throw new IllegalArgumentException("expected one of " + MODES + " or key=value: " + arg);
      }
    }
    Site site = new Site(work, overrides);
    // The JVM then resolves only these names, and the daemons' host name is "localhost".
    String hosts = "127.0.0.1 localhost " + System.getProperty("oracle.hostname") + "\n";
    site.property("jdk.net.hosts.file", Files.writeString(work.resolve("hosts"), hosts));
    System.setProperty("java.io.tmpdir", work.resolve("tmp").toString());
    Defaults.apply(site, work);

    Map<String, Object> hello = new LinkedHashMap<>();
    List.of("ca_file", "krb5_conf", "keytab", "principal").forEach(key -> hello.put(key, null));
    if (args.contains("tls")) {
      hello.put("ca_file", Tls.enable(site, work).toString());
    }
    if (args.contains("kerberos")) {
      hello.putAll(Kerberos.enable(site, work));
    }
    Hdfs hdfs = new Hdfs(site, work, args.contains("ha"), args.contains("tls"));
    hello.put("web", hdfs.web());
    hello.put("rpc", hdfs.fs().getUri().toString());
    hello.put("conf", work.resolve("conf").toString());
    hello.put("user", UserGroupInformation.getLoginUser().getShortUserName());
    out.println(Request.JSON.toJson(hello));
    return new Main(work, hdfs);
  }

  private Object answer(String line) {
    try {
      return perform(Request.parse(line));
    } catch (Exception | LinkageError | AssertionError e) {
      return failure(e);
    }
  }

  private Object perform(Request request) throws Exception {
    return switch (request.text("do")) {
      case "put" -> Trees.put(hdfs.fs(), request.local("local"), request.path());
      case "get" -> Trees.get(hdfs.fs(), request.path(), request.local("local"));
      case "shell" -> Shell.capture(request.list("args"));
      case "delete_blocks" -> new Damage(hdfs, request.path()).deleteBlocks(request.flag("report"));
      case "flip" -> new Damage(hdfs, request.path()).flip();
      case "shorten" -> new Damage(hdfs, request.path()).shorten();
      case "leave_open" -> new Damage(hdfs, request.path()).leaveOpen();
      case "datanode_of" -> Map.of("index", new Damage(hdfs, request.path()).dataNode());
      case "stop_datanode" -> hdfs.stopDataNode(request.number("index"), request.flag("dead"));
      case "start_datanode" -> hdfs.startDataNode(request.number("index"));
      case "encrypt" -> hdfs.encrypt(request.path());
      case "safemode" -> hdfs.safeMode(request.flag("on"));
      case "failover" -> hdfs.failover();
      case "restart_namenode" -> hdfs.restartNameNode();
      case "evaluate" -> yarn.evaluate(hdfs.fs().makeQualified(request.path()), request.settings());
      case "start_rm" -> yarn.startRm(request.local("log"));
      case "stop_rm" -> yarn.stopRm();
      case "start_nm" -> yarn.startNm();
      case "submit" ->
          jobs.submit(request.text("queue"), request.text("name"), request.flag("hold"));
      case "release" -> jobs.release(request.text("id"));
      case "app" -> jobs.report(request.text("id"), request.flag("wait_until_final"));
      default -> throw new IllegalArgumentException("unknown request: " + request.text("do"));
    };
  }

  private static Map<String, String> failure(Throwable thrown) {
    Logger.getLogger(Main.class).error("harness error", thrown);
    return Map.of("harness_error", thrown.toString());
  }
}
