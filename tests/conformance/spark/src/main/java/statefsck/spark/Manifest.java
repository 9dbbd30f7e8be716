package statefsck.spark;

import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import org.apache.spark.deploy.ApplicationDescription;
import org.apache.spark.deploy.DriverDescription;
import org.apache.spark.deploy.master.ApplicationInfo;
import org.apache.spark.deploy.master.DriverInfo;
import org.apache.spark.deploy.master.WorkerInfo;

/**
 * Writes a Master's in-memory records as JSON. A field that a record kind does not have is null.
 */
final class Manifest {
  private static final String NAME_OPTION = "-Dspark.app.name=";

  private Manifest() {}

  static void write(HostedMaster master, Path file) throws IOException {
    JsonArray records = new JsonArray();
    for (String kind : List.of("apps", "drivers", "workers")) {
      Internals.elements(master, kind).stream()
          .map(Manifest::describe)
          .sorted(Comparator.comparing(record -> record.get("id").getAsString()))
          .forEach(records::add);
    }
    JsonObject manifest = new JsonObject();
    manifest.addProperty("spark", org.apache.spark.package$.MODULE$.SPARK_VERSION());
    manifest.add("records", records);
    Files.writeString(
        file, EvaluateCommand.JSON.newBuilder().setPrettyPrinting().create().toJson(manifest) + "\n");
  }

  private static JsonObject describe(Object info) {
    JsonObject record = new JsonObject();
    for (String key : "kind id name user cores memory_mb main_class supervise".split(" ")) {
      record.add(key, null);
    }
    record.addProperty("id", (String) Internals.field(info, "id"));
    if (info instanceof ApplicationInfo app) {
      ApplicationDescription desc = app.desc();
      record.addProperty("kind", "app");
      record.addProperty("name", desc.name());
      record.addProperty("user", desc.user());
      if (desc.maxCores().isDefined()) {
        record.addProperty("cores", (Integer) desc.maxCores().get());
      }
      record.addProperty("memory_mb", desc.memoryPerExecutorMB());
    } else if (info instanceof DriverInfo driver) {
      DriverDescription desc = driver.desc();
      record.addProperty("kind", "driver");
      for (Object option : Internals.elements(desc.command(), "javaOpts")) {
        if (option.toString().startsWith(NAME_OPTION)) {
          record.addProperty("name", option.toString().substring(NAME_OPTION.length()));
        }
      }
      record.addProperty("cores", desc.cores());
      record.addProperty("memory_mb", desc.mem());
      // The command runs a wrapper, whose third argument is the user's class.
      record.addProperty(
          "main_class", (String) Internals.elements(desc.command(), "arguments").get(2));
      record.addProperty("supervise", desc.supervise());
    } else if (info instanceof WorkerInfo worker) {
      record.addProperty("kind", "worker");
      record.addProperty("cores", worker.cores());
      record.addProperty("memory_mb", worker.memory());
    }
    return record;
  }
}
