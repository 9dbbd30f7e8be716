package statefsck.cluster;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.util.Apps;

/** Submits jobs run by {@link JobMaster}, and controls each through files in its directory. */
final class Jobs {
  static final int CONTAINER_MB = 128;

  private final Path work;
  private YarnClient client;

  Jobs(Path work) {
    this.work = work;
  }

  Map<String, Object> submit(String queue, String name, boolean hold) throws Exception {
    var app = client().createApplication().getApplicationSubmissionContext();
    ApplicationId id = app.getApplicationId();
    Path directory = Files.createDirectories(directory(id));
    String command =
        "bash %s am %s %s ><LOG_DIR>/stdout 2><LOG_DIR>/stderr"
            .formatted(Site.quote(Child.LAUNCHER), Site.quote(directory.toString()), hold);
    Map<String, String> environment = Map.of("HADOOP_CONF_DIR", work.resolve("conf").toString());
    app.setAMContainerSpec(
        ContainerLaunchContext.newInstance(null, environment, List.of(command), null, null, null));
    app.setResource(Resource.newInstance(CONTAINER_MB, 1));
    app.setQueue(queue);
    app.setApplicationName(name);
    client().submitApplication(app);

    Path holding = directory.resolve(JobMaster.HOLDING);
    Wait.until(id + " holds or has ended", () -> Files.exists(holding) || isFinal(id));
    ApplicationReport report = client().getApplicationReport(id);
    if (isFinal(id) && report.getFinalApplicationStatus() != FinalApplicationStatus.SUCCEEDED) {
      throw new IllegalStateException(id + " did not succeed: " + report.getDiagnostics());
    }
    return Map.of("id", id.toString());
  }

  Map<String, Object> release(String id) throws IOException {
    Files.writeString(directory(ApplicationId.fromString(id)).resolve(JobMaster.RELEASE), "");
    return Map.of();
  }

  Map<String, Object> report(String name, boolean waitUntilFinal) throws Exception {
    ApplicationId id = ApplicationId.fromString(name);
    if (waitUntilFinal) {
      Wait.until(id + " has ended", () -> isFinal(id));
    }
    ApplicationReport report = client().getApplicationReport(id);
    var attempt = report.getCurrentApplicationAttemptId();
    Path containers = directory(id).resolve(JobMaster.CONTAINERS);

    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("state", report.getYarnApplicationState());
    fields.put("final_status", report.getFinalApplicationStatus());
    fields.put("attempt", attempt == null ? 0 : attempt.getAttemptId());
    fields.put("queue", report.getQueue());
    fields.put("user", report.getUser());
    fields.put("name", report.getName());
    fields.put("diagnostics", report.getDiagnostics());
    fields.put("containers", Files.exists(containers) ? Files.readAllLines(containers) : List.of());
    return fields;
  }

  private boolean isFinal(ApplicationId id) throws Exception {
    ApplicationReport report = client().getApplicationReport(id);
    return Apps.isApplicationFinalState(report.getYarnApplicationState());
  }

  private Path directory(ApplicationId id) {
    return work.resolve("jobs").resolve(id.toString());
  }

  private YarnClient client() {
    if (client == null) {
      YarnConfiguration conf = new YarnConfiguration();
      conf.setLong(YarnConfiguration.RESOURCEMANAGER_CONNECT_MAX_WAIT_MS, 1000);
      client = YarnClient.createYarnClient();
      client.init(conf);
      client.start();
    }
    return client;
  }
}
