package statefsck.oracle;

import java.io.PrintStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStore;
import org.apache.hadoop.yarn.server.resourcemanager.recovery.RMStateStoreFactory;

/** Loads a store in place with Hadoop's own class, recovers nothing, and prints the app count. */
final class LoadCommand {
  private LoadCommand() {}

  static int run(Backend backend, String place, Map<String, String> overrides, PrintStream out)
      throws Exception {
    try (Store store = Store.open(backend, place)) {
      Configuration conf = Settings.of(store, overrides);
      try (RMStateStore state = RMStateStoreFactory.getStore(conf)) {
        state.setResourceManager(new ResourceManager());
        state.init(conf);
        state.start();
        out.println(state.loadState().getApplicationState().size());
      }
    }
    return 0;
  }
}
