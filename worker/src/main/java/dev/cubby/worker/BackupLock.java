package dev.cubby.worker;

import dev.cubby.core.runtime.Disks;
import dev.cubby.core.runtime.Images;
import dev.cubby.core.runtime.Machine;
import dev.cubby.core.runtime.Snapshots;
import dev.cubby.core.settings.Installation;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Descriptor;
import dev.cubby.worker.linux.Patience;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.time.Duration;

/**
 * While a backup holds this, the worker deletes nothing, so all that the store named when it was
 * copied stays until it is copied too. It ends with its holder.
 */
public final class BackupLock {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private BackupLock() {}

  /** Throws {@code CONFLICT} if another backup has it. */
  public static Closeable take(Installation installation) throws IOException {
    Descriptor file = open(installation);
    if (!Patience.retry(PATIENCE, file::tryLock)) {
      file.close();
      throw new CubbyException(
          ErrorCode.CONFLICT,
          "Another backup of %s is under way.".formatted(installation.data()),
          "Wait until it has ended.");
    }
    return file;
  }

  /** The machine, with each method that is named delete refused during a backup. */
  static Machine guarding(Machine machine, Installation installation) {
    return new Machine(
        machine.runtime(),
        guarding(Disks.class, machine.disks(), installation),
        guarding(Snapshots.class, machine.snapshots(), installation),
        machine.contents(),
        guarding(Images.class, machine.images(), installation),
        machine.limitations());
  }

  private static <T> T guarding(Class<T> seam, T target, Installation installation) {
    InvocationHandler handler =
        (_, method, arguments) -> {
          if (method.getName().equals("delete")) {
            requireFree(installation);
          }
          try {
            return method.invoke(target, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return seam.cast(Proxy.newProxyInstance(seam.getClassLoader(), new Class<?>[] {seam}, handler));
  }

  /** One at a time, or each would take the other for a backup. */
  private static synchronized void requireFree(Installation installation) {
    try (Descriptor file = open(installation)) {
      if (!file.tryLock()) {
        throw new CubbyException(
            ErrorCode.UNAVAILABLE,
            "Nothing is deleted during a backup.",
            "Retry once it has ended.");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A folder that exists anyway, so that a full disk cannot keep anything from being deleted. */
  private static Descriptor open(Installation installation) throws IOException {
    return Descriptor.open(installation.workerData().resolve("images"));
  }
}
