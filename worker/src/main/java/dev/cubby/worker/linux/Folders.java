package dev.cubby.worker.linux;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * Folders, also hostile ones. Trees are left to {@code rm} and {@code du}, which walk by
 * descriptor: they follow no link, even one swapped in meanwhile, and no depth is too great.
 */
public final class Folders {
  private static final Duration DELETE_DEADLINE = Duration.ofHours(1);
  private static final Duration MEASURE_DEADLINE = Duration.ofMinutes(2);

  private Folders() {}

  /** Makes a folder if it is missing, and gives it this mode whatever the umask. */
  public static Path ensure(Path folder, int mode) throws IOException {
    Files.createDirectories(folder);
    setMode(folder, mode);
    return folder;
  }

  public static void setMode(Path path, int mode) throws IOException {
    Libc.call("chmod", path, mode);
  }

  /** Changes the owner of a link itself, never of its target. */
  public static void setOwner(Path path, int uid, int gid) throws IOException {
    Libc.call("lchown", path, uid, gid);
  }

  /** The names in a folder; none if it is missing. */
  public static List<String> names(Path folder) throws IOException {
    try (Stream<Path> entries = Files.list(folder)) {
      return entries.map(entry -> String.valueOf(entry.getFileName())).toList();
    } catch (NoSuchFileException e) {
      return List.of();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }

  /** Returns once all that was written to the file system of a folder would survive a power cut. */
  public static void syncFileSystem(Path folder) throws IOException {
    try (Descriptor opened = Descriptor.open(folder)) {
      Libc.call("syncfs", opened);
    }
  }

  /** Returns once the names in a folder would survive a power cut. */
  public static void sync(Path folder) throws IOException {
    try (Descriptor opened = Descriptor.open(folder)) {
      Libc.call("fsync", opened);
    }
  }

  /** Does nothing if the tree is missing. */
  public static void delete(Path tree) throws IOException {
    if (Files.exists(tree, NOFOLLOW_LINKS)) {
      Program.RM.run(
          List.of("-rf", "--one-file-system", "--", tree.toString()), "", DELETE_DEADLINE);
    }
  }

  /** The space that a tree takes, leaving out what vanishes during the walk; 0 if it is missing. */
  public static long usedBytes(Path tree) throws IOException {
    String output =
        Program.DU.output(List.of("-sx", "-B1", "--", tree.toString()), MEASURE_DEADLINE);
    String total = output.split("\t", 2)[0];
    if (total.matches("\\d{1,18}")) {
      return Long.parseLong(total);
    }
    if (Files.notExists(tree, NOFOLLOW_LINKS)) {
      return 0;
    }
    throw new IOException("du gave no total for " + tree);
  }
}
