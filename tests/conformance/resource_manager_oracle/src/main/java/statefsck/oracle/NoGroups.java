package statefsck.oracle;

import java.util.List;
import java.util.Set;
import org.apache.hadoop.security.GroupMappingServiceProvider;

/** Puts no user in any group, as the default mapping does for users unknown to the system. */
public final class NoGroups implements GroupMappingServiceProvider {
  @Override
  public List<String> getGroups(String user) {
    return List.of();
  }

  /** Part of the interface only in newer releases. */
  public Set<String> getGroupsSet(String user) {
    return Set.of();
  }

  @Override
  public void cacheGroupsRefresh() {}

  @Override
  public void cacheGroupsAdd(List<String> groups) {}
}
