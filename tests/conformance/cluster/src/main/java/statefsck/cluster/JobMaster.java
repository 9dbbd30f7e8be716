package statefsck.cluster;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.yarn.api.protocolrecords.AllocateResponse;
import org.apache.hadoop.yarn.api.records.Container;
import org.apache.hadoop.yarn.api.records.ContainerId;
import org.apache.hadoop.yarn.api.records.ContainerLaunchContext;
import org.apache.hadoop.yarn.api.records.ContainerStatus;
import org.apache.hadoop.yarn.api.records.FinalApplicationStatus;
import org.apache.hadoop.yarn.api.records.Priority;
import org.apache.hadoop.yarn.api.records.Resource;
import org.apache.hadoop.yarn.client.api.AMRMClient;
import org.apache.hadoop.yarn.client.api.AMRMClient.ContainerRequest;
import org.apache.hadoop.yarn.client.api.NMClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/**
 * An ApplicationMaster that runs one container and, if HOLD is true, two more once released.
 * AMRMClient re-registers automatically after an RM restart. Arguments: DIRECTORY HOLD.
 */
public final class JobMaster {
  static final String CONTAINERS = "containers";
  static final String HOLDING = "holding";
  static final String RELEASE = "release";

  private static final long HEARTBEAT_MS = 100;

  private final AMRMClient<ContainerRequest> rm = AMRMClient.createAMRMClient();
  private final NMClient nm = NMClient.createNMClient();
  private final Path directory;

  private JobMaster(Path directory) {
    this.directory = directory;
  }

  public static void main(String[] args) {
    try {
      new JobMaster(Path.of(args[0])).run(Boolean.parseBoolean(args[1]));
    } catch (Exception e) {
      e.printStackTrace();
      System.exit(1);
    }
    System.exit(0);
  }

  private void run(boolean hold) throws Exception {
    YarnConfiguration conf = new YarnConfiguration();
    rm.init(conf);
    rm.start();
    nm.init(conf);
    nm.start();
    rm.registerApplicationMaster("localhost", -1, "");
    runContainer(1);
    if (hold) {
      Files.writeString(directory.resolve(HOLDING), "");
      while (!Files.exists(directory.resolve(RELEASE))) {
        heartbeat();
      }
      runContainer(2);
      runContainer(3);
    }
    rm.unregisterApplicationMaster(FinalApplicationStatus.SUCCEEDED, "", "");
  }

  /** Requests one container and returns when it has exited with status 0. */
  private void runContainer(int priority) throws Exception {
    Resource size = Resource.newInstance(Jobs.CONTAINER_MB, 1);
    var request = new ContainerRequest(size, null, null, Priority.newInstance(priority));
    rm.addContainerRequest(request);
    ContainerId running = null;
    while (true) {
      AllocateResponse response = heartbeat();
      for (Container container : response.getAllocatedContainers()) {
        if (running != null) {
          rm.releaseAssignedContainer(container.getId());
          continue;
        }
        running = container.getId();
        rm.removeContainerRequest(request);
        Files.writeString(directory.resolve(CONTAINERS), running + "\n", CREATE, APPEND);
        nm.startContainer(
            container,
            ContainerLaunchContext.newInstance(null, Map.of(), List.of("true"), null, null, null));
      }
      for (ContainerStatus status : response.getCompletedContainersStatuses()) {
        if (status.getContainerId().equals(running)) {
          if (status.getExitStatus() != 0) {
            throw new IllegalStateException("a container failed: " + status);
          }
          return;
        }
      }
    }
  }

  private AllocateResponse heartbeat() throws Exception {
    Thread.sleep(HEARTBEAT_MS);
    return rm.allocate(0);
  }
}
