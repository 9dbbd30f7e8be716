package statefsck.oracle;

import java.lang.reflect.Method;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.yarn.server.resourcemanager.ResourceManager;

/** Deletes a store with the method that {@code yarn resourcemanager -format-state-store} calls. */
final class FormatCommand {
  private FormatCommand() {}

  static int run(Backend backend, String place, Map<String, String> overrides) throws Exception {
    try (Store store = Store.open(backend, place)) {
      Method format =
          ResourceManager.class.getDeclaredMethod("deleteRMStateStore", Configuration.class);
      format.setAccessible(true);
      format.invoke(null, Settings.of(store, overrides));
    }
    return 0;
  }
}
