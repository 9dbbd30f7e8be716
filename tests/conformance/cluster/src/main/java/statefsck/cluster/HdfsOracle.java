package statefsck.cluster;

import java.io.IOException;
import org.apache.hadoop.hdfs.HdfsConfiguration;

/** The oracle, with hdfs-site.xml among the files that it takes its settings from. */
public final class HdfsOracle {
  private HdfsOracle() {}

  public static void main(String[] args) throws IOException {
    HdfsConfiguration.init();
    statefsck.oracle.Main.main(args);
  }
}
