package statefsck.harness;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** Copies and deletes directory trees without following the links inside them. */
public final class Directories {
  private Directories() {}

  /** Creates {@code to}, with hidden files, empty directories and links as they are in the source. */
  public static void copy(Path from, Path to) throws IOException {
    Path root = from.toRealPath();
    try (Stream<Path> entries = Files.walk(root)) {
      for (Path entry : entries.toList()) {
        Files.copy(entry, to.resolve(root.relativize(entry)), NOFOLLOW_LINKS);
      }
    }
  }

  public static void delete(Path root) {
    if (!Files.exists(root, NOFOLLOW_LINKS)) {
      return;
    }
    try (Stream<Path> entries = Files.walk(root)) {
      for (Path entry : entries.sorted(Comparator.reverseOrder()).toList()) {
        Files.deleteIfExists(entry);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
