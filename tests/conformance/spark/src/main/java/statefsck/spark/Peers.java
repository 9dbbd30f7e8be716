package statefsck.spark;

import java.nio.file.Path;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkContext;
import org.apache.spark.SparkContext$;
import org.apache.spark.deploy.ClientApp;
import org.apache.spark.deploy.worker.Worker;
import org.apache.spark.resource.ResourceProfile$;
import scala.Option;

/**
 * Starts the Worker, apps and driver that register with a Master, using Spark's clients.
 *
 * <p>The apps and the driver request more memory than the Worker has, so no process is launched. A
 * record contains no run state, so this does not affect it. Stored ports are in 23000-23999.
 */
final class Peers {
  private Peers() {}

  static void startWorker(String master, Path work) {
    Worker.startRpcEnvAndEndpoint(
        Fence.LOOPBACK,
        23100,
        23180,
        8,
        1024,
        new String[] {master},
        work.toString(),
        Option.empty(),
        new SparkConf(false),
        Option.empty());
  }

  static void startAppWithSecrets(String master) {
    startApp(
        "etl",
        app(master, "daily-ingest", 23200)
            .set("spark.cores.max", "4")
            .set("spark.executor.cores", "2")
            .set("spark.executor.memory", "2g")
            .set("spark.executorEnv.API_TOKEN", "FAKE-PASSWORD-executor-env")
            .set("spark.executor.extraJavaOptions", "-Ddb.password=FAKE-PASSWORD-executor-option"));
  }

  static void startAppWithEmoji(String master) {
    startApp("analyst", app(master, "résumé-分析-🚀", 23300).set("spark.executor.memory", "3g"));
  }

  static void submitSupervisedDriver(String master) {
    SparkConf conf =
        new SparkConf(false)
            .set("spark.app.name", "click-stream")
            .set("spark.master", master)
            .set("spark.driver.supervise", "true")
            .set("spark.standalone.submit.waitAppCompletion", "true")
            .set("spark.hadoop.fs.s3a.secret.key", "FAKE-PASSWORD-driver-setting")
            .set("spark.driver.extraJavaOptions", "-Ddb.password=FAKE-PASSWORD-driver-option");
    String line =
        "--supervise --memory 2g --cores 2 launch %s file:///opt/jobs/clicks.jar"
            + " com.example.ClickStream --password FAKE-PASSWORD-driver-argument";
    new Thread(() -> new ClientApp().start(line.formatted(master).split(" "), conf)).start();
  }

  private static SparkConf app(String master, String name, int port) {
    return new SparkConf(false)
        .setMaster(master)
        .setAppName(name)
        .set("spark.driver.host", Fence.LOOPBACK)
        .set("spark.driver.bindAddress", Fence.LOOPBACK)
        .set("spark.driver.port", Integer.toString(port))
        .set("spark.ui.port", Integer.toString(port + 40));
  }

  private static void startApp(String user, SparkConf conf) {
    System.setProperty("user.name", user);
    new SparkContext(conf);
    // Spark otherwise allows one context in a JVM, and keeps the first one's executor size.
    SparkContext$.MODULE$.clearActiveContext();
    ResourceProfile$.MODULE$.clearDefaultProfile();
  }
}
