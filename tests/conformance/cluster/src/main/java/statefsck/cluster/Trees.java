package statefsck.cluster;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;

/** Copies a file or tree into or out of HDFS. The target becomes the copy, not its parent. */
final class Trees {
  private static final int THREADS = 8;

  private Trees() {}

  static Map<String, Object> put(FileSystem fs, java.nio.file.Path from, Path to) throws Exception {
    List<Callable<Long>> copies = new ArrayList<>();
    java.nio.file.Path root = from.toRealPath();
    try (Stream<java.nio.file.Path> entries = Files.walk(root)) {
      for (java.nio.file.Path entry : entries.toList()) {
        Path target = entry.equals(root) ? to : new Path(to, root.relativize(entry).toString());
        if (Files.isDirectory(entry)) {
          fs.mkdirs(target);
        } else if (!target.getName().matches("\\..*\\.crc")) {
          copies.add(
              () -> {
                try (OutputStream out = fs.create(target, true)) {
                  return Files.copy(entry, out);
                }
              });
        }
      }
    }
    return run(copies);
  }

  static Map<String, Object> get(FileSystem fs, Path from, java.nio.file.Path to) throws Exception {
    List<Callable<Long>> copies = new ArrayList<>();
    Files.createDirectories(to.getParent());
    plan(fs, fs.getFileStatus(from), to, copies);
    return run(copies);
  }

  private static void plan(
      FileSystem fs, FileStatus from, java.nio.file.Path to, List<Callable<Long>> copies)
      throws IOException {
    if (from.isDirectory()) {
      Files.createDirectories(to);
      for (FileStatus child : fs.listStatus(from.getPath())) {
        plan(fs, child, to.resolve(child.getPath().getName()), copies);
      }
      return;
    }
    copies.add(
        () -> {
          try (InputStream in = fs.open(from.getPath())) {
            return Files.copy(in, to, StandardCopyOption.REPLACE_EXISTING);
          }
        });
  }

  private static Map<String, Object> run(List<Callable<Long>> copies) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    try {
      long bytes = 0;
      for (Future<Long> copy : pool.invokeAll(copies)) {
        bytes += copy.get();
      }
      return Map.of("files", copies.size(), "bytes", bytes);
    } finally {
      pool.shutdown();
    }
  }
}
