package dev.cubby.worker.disk;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.FileErrors;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Puts the kernel's errors in the words of the seams. */
final class Failures {
  private static final Logger LOG = LoggerFactory.getLogger(Failures.class);

  interface Work<T> {
    T run() throws IOException;
  }

  private Failures() {}

  static <T> T explain(String action, Work<T> work) {
    try {
      return work.run();
    } catch (IOException e) {
      throw of(action, e);
    }
  }

  static CubbyException of(String action, IOException cause) {
    LOG.error("Could not {}.", action, cause);
    if (FileErrors.isOutOfSpace(cause)) {
      return new CubbyException(
          ErrorCode.NO_CAPACITY,
          "Could not %s: Cubby's machine is out of disk space. Nothing was lost.".formatted(action),
          "Stop sandboxes or delete snapshots that are no longer needed, then retry.",
          cause);
    }
    return new CubbyException(
        ErrorCode.INTERNAL,
        "Could not %s.".formatted(action),
        "Retry. If it fails again, run `cubby doctor` on Cubby's machine; Cubby's log has the"
            + " cause.",
        cause);
  }
}
