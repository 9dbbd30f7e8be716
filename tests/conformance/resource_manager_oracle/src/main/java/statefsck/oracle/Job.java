package statefsck.oracle;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.hadoop.io.DataOutputBuffer;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.Token;
import org.apache.hadoop.yarn.api.records.ApplicationAccessType;
import org.apache.hadoop.yarn.api.records.ApplicationId;
import org.apache.hadoop.yarn.api.records.ApplicationSubmissionContext;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.LocalResource;
import org.apache.hadoop.yarn.api.records.LocalResourceType;
import org.apache.hadoop.yarn.api.records.LocalResourceVisibility;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.api.records.URL;
import org.apache.hadoop.yarn.util.Records;

/** A job as its user would submit it. Every secret in it contains "FAKE-PASSWORD". */
record Job(Scenario scenario, String user, String name) {
  private static final String SECRET = "FAKE-PASSWORD";
  private static final List<String> FILES =
      List.of(
          "job.jar",
          "job.xml",
          "log4j.properties",
          "hive-site.xml",
          "libs.zip",
          "conf.zip",
          "postgresql-driver.jar",
          "lookup-tables.zip");

  String queue() {
    return scenario == Scenario.REJECTED ? "nosuchqueue" : "default";
  }

  ApplicationSubmissionContext context(ApplicationId id) throws IOException {
    ApplicationSubmissionContext context = Records.newRecord(ApplicationSubmissionContext.class);
    context.setApplicationId(id);
    context.setApplicationName(name);
    context.setQueue(queue());
    context.setPriority(Priority.newInstance(0));
    context.setApplicationType(user.equals("alice") ? "SPARK" : "MAPREDUCE");
    context.setApplicationTags(Set.of("team-" + user));
    context.setResource(Resource.newInstance(2048, 1));
    context.setMaxAppAttempts(scenario.maxAttempts);
    context.setUnmanagedAM(scenario == Scenario.UNMANAGED);
    if (scenario == Scenario.RUNNING_WINDOW) {
      context.setAttemptFailuresValidityInterval(Scenario.WINDOW_MS);
    }
    context.setAMContainerSpec(
        ContainerLaunchContext.newInstance(
            resources(id),
            environment(),
            command(),
            new HashMap<>(Map.of("mapreduce_shuffle", ByteBuffer.wrap(secret("shuffle")))),
            credentials(),
            Map.of(
                ApplicationAccessType.VIEW_APP, user + " analysts",
                ApplicationAccessType.MODIFY_APP, user + " operators")));
    return context;
  }

  private Map<String, LocalResource> resources(ApplicationId id) {
    Map<String, LocalResource> resources = new TreeMap<>();
    for (String file : FILES) {
      String path = "/user/" + user + "/.staging/" + id + "/" + file;
      URL url = URL.newInstance("hdfs", "localhost", 8020, path);
      if (file.startsWith("lookup")) {
        url.setScheme("ftp");
        url.setPort(21);
        url.setUserInfo(user + ":" + SECRET + "-ftp");
      }
      resources.put(
          file,
          LocalResource.newInstance(
              url,
              file.endsWith(".zip") ? LocalResourceType.ARCHIVE : LocalResourceType.FILE,
              LocalResourceVisibility.APPLICATION,
              40_961L * file.length(),
              id.getClusterTimestamp()));
    }
    return resources;
  }

  private Map<String, String> environment() {
    Map<String, String> environment = new TreeMap<>();
    environment.put(
        "CLASSPATH",
        String.join(
            "<CPS>",
            "{{PWD}}",
            "{{PWD}}/libs.zip/*",
            "$HADOOP_CONF_DIR",
            "$HADOOP_COMMON_HOME/share/hadoop/common/*",
            "$HADOOP_COMMON_HOME/share/hadoop/common/lib/*",
            "$HADOOP_HDFS_HOME/share/hadoop/hdfs/*",
            "$HADOOP_YARN_HOME/share/hadoop/yarn/*",
            "$HADOOP_MAPRED_HOME/share/hadoop/mapreduce/*"));
    environment.put("LANG", "en_US.UTF-8");
    environment.put("HADOOP_USER_NAME", user);
    environment.put("HADOOP_CREDSTORE_PASSWORD", SECRET + "-credstore");
    environment.put("WAREHOUSE_URL", "jdbc:postgresql://localhost/dw?password=" + SECRET + "-jdbc");
    return environment;
  }

  private List<String> command() {
    return List.of(
        "{{JAVA_HOME}}/bin/java",
        "-Xmx1638m",
        "-Djava.io.tmpdir={{PWD}}/tmp",
        "-Dyarn.app.container.log.dir=<LOG_DIR>",
        "-Djavax.net.ssl.keyStorePassword=" + SECRET + "-keystore",
        "com.example.pipeline.ApplicationMaster",
        "--conf job.xml",
        "1><LOG_DIR>/stdout",
        "2><LOG_DIR>/stderr");
  }

  private ByteBuffer credentials() throws IOException {
    Credentials credentials = new Credentials();
    Text service = new Text("127.0.0.1:8020");
    byte[] owner = user.getBytes(StandardCharsets.UTF_8);
    credentials.addToken(
        service, new Token<>(owner, secret("token"), new Text("WAREHOUSE_TOKEN"), service));
    credentials.addSecretKey(new Text("fs.s3a.secret.key"), secret("s3"));
    DataOutputBuffer bytes = new DataOutputBuffer();
    credentials.writeTokenStorageToStream(bytes);
    return ByteBuffer.wrap(bytes.getData(), 0, bytes.getLength());
  }

  private static byte[] secret(String use) {
    return (SECRET + "-" + use).getBytes(StandardCharsets.UTF_8);
  }
}
