package statefsck.cluster;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlocks;

/** Corrupts one HDFS file, simulating a disk failure or a crashed writer. */
final class Damage {
  private record Replica(int dataNode, ExtendedBlock block, Path file) {}

  private final Hdfs hdfs;
  private final org.apache.hadoop.fs.Path path;

  Damage(Hdfs hdfs, org.apache.hadoop.fs.Path path) {
    this.hdfs = hdfs;
    this.path = path;
  }

  int dataNode() throws IOException {
    return replicas().get(0).dataNode;
  }

  Map<String, Object> deleteBlocks(boolean report) throws Exception {
    for (Replica replica : replicas()) {
      Files.delete(replica.file);
      String checksums = replica.file + "_" + replica.block.getGenerationStamp() + ".meta";
      Files.deleteIfExists(Path.of(checksums));
      if (report) {
        // Block reports come from the DataNode's memory, so invalidate the replica first.
        Block[] lost = {replica.block.getLocalBlock()};
        var dataset = hdfs.running(replica.dataNode).getFSDataset();
        dataset.invalidate(replica.block.getBlockPoolId(), lost);
      }
    }
    if (report) {
      Wait.until("the NameNode knows of the loss", this::isReportedLost);
    }
    return Map.of();
  }

  Map<String, Object> flip() throws IOException {
    Path file = replicas().get(0).file;
    byte[] bytes = Files.readAllBytes(file);
    bytes[bytes.length / 2] ^= (byte) 0xff;
    Files.write(file, bytes);
    return Map.of();
  }

  Map<String, Object> shorten() throws IOException {
    Path file = replicas().get(0).file;
    byte[] bytes = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(bytes, bytes.length / 2));
    return Map.of();
  }

  Map<String, Object> leaveOpen() throws IOException {
    FileStatus status = hdfs.fs().getFileStatus(path);
    byte[] bytes;
    try (InputStream in = hdfs.fs().open(path)) {
      bytes = in.readAllBytes();
    }
    // A separate client holds the lease, so it is not renewed after that client closes.
    try (FileSystem writer = FileSystem.newInstance(hdfs.fs().getUri(), hdfs.fs().getConf())) {
      FSDataOutputStream out = writer.create(path, true);
      out.write(bytes);
      out.hflush();
      DFSTestUtil.abortStream((DFSOutputStream) out.getWrappedStream());
    }
    hdfs.fs().setOwner(path, status.getOwner(), status.getGroup());
    hdfs.fs().setPermission(path, status.getPermission());
    return Map.of();
  }

  /** A file under construction keeps its pipeline's locations regardless of block reports. */
  private boolean isReportedLost() throws Exception {
    hdfs.awaitReports();
    LocatedBlocks blocks = blocks();
    return blocks.isUnderConstruction()
        || blocks.getLocatedBlocks().stream().allMatch(block -> block.getLocations().length == 0);
  }

  private LocatedBlocks blocks() throws IOException {
    return hdfs.fs().getClient().getLocatedBlocks(path.toUri().getPath(), 0, Long.MAX_VALUE);
  }

  /** Searches the storage directories, to include replicas on stopped DataNodes. Never empty. */
  private List<Replica> replicas() throws IOException {
    List<Replica> replicas = new ArrayList<>();
    for (LocatedBlock located : blocks().getLocatedBlocks()) {
      ExtendedBlock block = located.getBlock();
      for (int index = 0; index < Hdfs.DATA_NODES; index++) {
        File finalized = MiniDFSCluster.getBlockFile(hdfs.storage(index), block);
        File open = MiniDFSCluster.getRbwDir(hdfs.storage(index), block.getBlockPoolId());
        for (File file : List.of(finalized, new File(open, block.getBlockName()))) {
          if (file.exists()) {
            replicas.add(new Replica(index, block, file.toPath()));
          }
        }
      }
    }
    if (replicas.isEmpty()) {
      throw new IllegalArgumentException("no DataNode has a block of " + path);
    }
    return replicas;
  }
}
