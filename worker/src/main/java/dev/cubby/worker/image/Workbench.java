package dev.cubby.worker.image;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * An empty folder that one thread on the whole machine holds at a time. What is made there counts
 * only once it is moved out; the rest is removed on closing, or after a crash by the next holder.
 */
final class Workbench implements AutoCloseable {
  // File locks belong to the process, so its threads must take turns by other means.
  private static final Map<Path, ReentrantLock> TURNS = new ConcurrentHashMap<>();

  private final Path folder;
  private final ReentrantLock turn;
  private @Nullable FileChannel lockFile;

  private Workbench(Path folder) {
    this.folder = folder;
    this.turn = TURNS.computeIfAbsent(folder, key -> new ReentrantLock());
  }

  /**
   * Takes the workbench of {@code parent}, waiting for as long as its holder lives and works.
   *
   * @param beforeWaiting runs if another process holds it
   */
  static Workbench take(Path parent, Runnable beforeWaiting) throws IOException {
    Workbench bench = new Workbench(parent.toRealPath().resolve("workbench"));
    bench.turn.lock();
    try {
      FileChannel lockFile =
          FileChannel.open(
              parent.resolve("workbench.lock"),
              StandardOpenOption.CREATE,
              StandardOpenOption.WRITE);
      bench.lockFile = lockFile;
      if (lockFile.tryLock() == null) {
        beforeWaiting.run();
        lockFile.lock();
      }
      bench.clear();
      Files.createDirectory(bench.folder);
      return bench;
    } catch (IOException | RuntimeException e) {
      bench.release();
      throw e;
    }
  }

  Path folder() {
    return folder;
  }

  @Override
  public void close() throws IOException {
    try {
      clear();
    } finally {
      release();
    }
  }

  private void release() throws IOException {
    try {
      if (lockFile != null) {
        lockFile.close();
      }
    } finally {
      turn.unlock();
    }
  }

  private void clear() throws IOException {
    if (!Files.exists(folder, LinkOption.NOFOLLOW_LINKS)) {
      return;
    }
    Files.walkFileTree(
        folder,
        new SimpleFileVisitor<Path>() {
          @Override
          public FileVisitResult visitFile(Path file, BasicFileAttributes attributes)
              throws IOException {
            Files.delete(file);
            return FileVisitResult.CONTINUE;
          }

          @Override
          public FileVisitResult postVisitDirectory(Path emptied, @Nullable IOException failure)
              throws IOException {
            Files.delete(emptied);
            return FileVisitResult.CONTINUE;
          }
        });
  }
}
