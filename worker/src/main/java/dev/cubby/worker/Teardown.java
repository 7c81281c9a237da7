package dev.cubby.worker;

import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.disk.LocalDisks;
import dev.cubby.worker.oci.OciRuntime;
import dev.cubby.worker.rpc.Declaration;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;

/** Ends all that an installation runs, and keeps its disks. */
public final class Teardown {
  private Teardown() {}

  /**
   * Ends every sandbox and pool member, and with them their mounts. Removes the cgroups, and the
   * worker's files under {@link Installation#run}, and waits until the btrfs pool is released. Safe
   * to repeat.
   *
   * @throws CubbyException {@code CONFLICT} while a worker runs
   */
  public static void run(Installation installation) {
    try (Closeable _ = WorkerLock.take(installation)) {
      OciRuntime.tearDown(installation);
      Files.deleteIfExists(installation.workerSocket());
      new Declaration(installation).withdraw();
      LocalDisks.sweep(installation);
    } catch (IOException e) {
      throw new CubbyException(
          ErrorCode.INTERNAL,
          "Could not end every sandbox: %s.".formatted(e.getMessage()),
          "Run `cubby down` again, as root.",
          e);
    }
  }
}
