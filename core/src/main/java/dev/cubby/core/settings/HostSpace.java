package dev.cubby.core.settings;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.nio.file.Path;

/** Keeps {@link Settings#DISK_RESERVE} free on the host, so that a full disk damages nothing. */
public final class HostSpace {
  private HostSpace() {}

  public static long freeBytes(Path folder) {
    return folder.toFile().getUsableSpace();
  }

  /** Refuses new work unless the file system of {@code folder} has its reserve free. */
  public static void require(Path folder, long reserveBytes) {
    long free = freeBytes(folder);
    if (free < reserveBytes) {
      throw new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Cubby's machine is nearly out of disk space: %s is free, and it keeps %s in reserve (disk.reserve). Nothing was lost."
              .formatted(Texts.bytes(free), Texts.bytes(reserveBytes)),
          "Stop sandboxes or delete snapshots that are no longer needed, or ask the owner to free"
              + " space; cubby df shows where it goes.");
    }
  }
}
