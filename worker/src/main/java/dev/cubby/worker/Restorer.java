package dev.cubby.worker;

import dev.cubby.core.settings.Installation;
import dev.cubby.core.settings.Settings;
import dev.cubby.worker.backup.LocalBackups;
import dev.cubby.worker.disk.LocalDisks;
import dev.cubby.worker.disk.LocalSnapshots;
import dev.cubby.worker.image.ImageStore;
import java.io.Closeable;
import java.io.IOException;
import org.apache.commons.io.function.IOConsumer;

/** The disks of an installation that does not run, opened to be filled from a backup. */
public final class Restorer {
  private Restorer() {}

  public static void fill(
      Installation installation, Settings settings, IOConsumer<LocalBackups> work)
      throws IOException {
    ImageStore images = new ImageStore(installation, settings);
    try (Closeable _ = WorkerLock.take(installation);
        LocalDisks disks = new LocalDisks(installation, settings, images)) {
      work.accept(
          new LocalBackups(installation, images, new LocalSnapshots(disks, (_, _) -> () -> {})));
    } finally {
      LocalDisks.sweep(installation);
    }
  }
}
