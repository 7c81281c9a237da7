package dev.cubby.worker.disk;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import dev.cubby.core.id.Ids;
import dev.cubby.worker.linux.Folders;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Takes folders out of sight at once, by a rename, and deletes them in the background. */
final class Trash implements Closeable {
  private static final Logger LOG = LoggerFactory.getLogger(Trash.class);

  private final Path folder;
  private final ExecutorService deleter =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("trash").daemon().factory());

  /** Also deletes what an earlier worker left. */
  Trash(Path folder) throws IOException {
    this.folder = Folders.ensure(folder, 0700);
    for (String name : Folders.names(folder)) {
      deleteLater(folder.resolve(name));
    }
  }

  /** Does nothing if the tree is missing. */
  void add(Path tree) throws IOException {
    try {
      deleteLater(Files.move(tree, folder.resolve(Ids.randomText(12)), ATOMIC_MOVE));
    } catch (NoSuchFileException e) {
      // Gone is what was asked for.
    }
  }

  /** Leaves what is still there to the next worker. */
  @Override
  public void close() {
    deleter.shutdownNow();
  }

  private void deleteLater(Path tree) {
    deleter.execute(() -> {
      try {
        Folders.delete(tree);
      } catch (IOException e) {
        LOG.warn("Could not delete {}; the next worker will try again.", tree, e);
      }
    });
  }
}
