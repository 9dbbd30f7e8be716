package statefsck.oracle;

import java.util.Locale;

/** The three RMStateStore implementations. */
enum Backend {
  FILESYSTEM("FileSystemRMStateStore"),
  LEVELDB("LeveldbRMStateStore"),
  ZOOKEEPER("ZKRMStateStore");

  final String storeClass;

  Backend(String simpleName) {
    storeClass = "org.apache.hadoop.yarn.server.resourcemanager.recovery." + simpleName;
  }

  static Backend named(String name) {
    for (Backend backend : values()) {
      if (backend.toString().equals(name)) {
        return backend;
      }
    }
    throw new IllegalArgumentException("unknown backend: " + name);
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT);
  }
}
