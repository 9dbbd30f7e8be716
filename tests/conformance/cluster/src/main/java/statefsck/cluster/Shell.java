package statefsck.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.tools.DFSAdmin;
import org.apache.hadoop.hdfs.tools.DFSck;
import org.apache.hadoop.hdfs.tools.DebugAdmin;
import org.apache.hadoop.util.ToolRunner;

/** The hdfs command: runs the Hadoop tool that the first argument selects. "dfs" is optional. */
public final class Shell {
  private Shell() {}

  public static void main(String[] args) throws Exception {
    System.exit(run(args));
  }

  /** Runs the command in this JVM. */
  static Map<String, Object> capture(String[] args) throws Exception {
    PrintStream stdout = System.out;
    PrintStream stderr = System.err;
    var out = new ByteArrayOutputStream();
    var err = new ByteArrayOutputStream();
    System.setOut(new PrintStream(out, true, UTF_8));
    System.setErr(new PrintStream(err, true, UTF_8));
    try {
      int exit = run(args) & 0xff;
      return Map.of("exit", exit, "out", out.toString(UTF_8), "err", err.toString(UTF_8));
    } finally {
      System.setOut(stdout);
      System.setErr(stderr);
    }
  }

  private static int run(String[] args) throws Exception {
    Configuration conf = new HdfsConfiguration();
    String tool = args.length == 0 ? "" : args[0];
    String[] rest = Arrays.stream(args).skip(1).toArray(String[]::new);
    return switch (tool) {
      case "fsck" -> ToolRunner.run(new DFSck(conf, System.out), rest);
      case "dfsadmin" -> ToolRunner.run(new DFSAdmin(conf), rest);
      case "debug" -> new DebugAdmin(conf).run(rest);
      default -> ToolRunner.run(new FsShell(conf), tool.equals("dfs") ? rest : args);
    };
  }
}
