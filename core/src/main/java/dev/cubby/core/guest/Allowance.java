package dev.cubby.core.guest;

import dev.cubby.core.call.Times;
import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.time.Duration;

/** How much may still be read of some trees, in time that runs from its making. For one thread. */
public final class Allowance {
  private final int maxEntries;
  private final long maxBytes;
  private final Duration maxTime;
  private final long began = System.nanoTime();
  private int entries;
  private long bytes;

  public Allowance(int maxEntries, long maxBytes, Duration maxTime) {
    this.maxEntries = maxEntries;
    this.maxBytes = maxBytes;
    this.maxTime = maxTime;
  }

  /** Takes a file's whole size before any of it is read, so that a huge one is refused at once. */
  void take(long size) {
    if (++entries > maxEntries) {
      throw spent("There are more than %,d files.".formatted(maxEntries));
    }

    if (size > maxBytes - bytes) {
      throw spent("The files hold more than %s.".formatted(Texts.bytes(maxBytes)));
    }
    bytes += size;
    requireTime();
  }

  void requireTime() {
    if (System.nanoTime() - began > maxTime.toNanos()) {
      throw spent("The files take more than %s to read.".formatted(Times.describe(maxTime)));
    }
  }

  private static CubbyException spent(String why) {
    return new CubbyException(ErrorCode.TOO_LARGE, why, "Name fewer or smaller files.");
  }
}
