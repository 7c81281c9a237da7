package dev.cubby.worker;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Folders;
import dev.cubby.worker.linux.Patience;
import java.io.Closeable;
import java.io.IOException;
import java.time.Duration;

/** The right to change an installation's containers and disks. It ends with its holder. */
final class WorkerLock {
  /** Enough for a worker that has just been told to exit. */
  private static final Duration PATIENCE = Duration.ofSeconds(3);

  private WorkerLock() {}

  /**
   * Takes the lock until the result is closed.
   *
   * @throws CubbyException {@code CONFLICT} if another holds it
   */
  static Closeable take(Installation installation) throws IOException {
    Descriptor folder = Descriptor.open(Folders.ensure(installation.workerData(), 0700));
    if (!Patience.retry(PATIENCE, folder::tryLock)) {
      folder.close();
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "A worker already runs for %s.".formatted(installation.data()),
          "Stop the `cubby up` that started it, or run `cubby down`.");
    }
    return folder;
  }
}
