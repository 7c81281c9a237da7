package dev.cubby.core.upload;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.InputStream;
import java.time.Duration;
import org.apache.commons.io.input.ProxyInputStream;

/** An upload on its way in: bounded, reporting progress, and with a last word before its end. */
final class Arrival extends ProxyInputStream {
  private static final long REPORT_NANOS = Duration.ofSeconds(1).toNanos();

  private final long maxBytes;
  private final Runnable progress;
  private final Runnable whole;
  private long count;
  private long reported = System.nanoTime();
  private boolean ended;

  /** What {@code whole} throws comes in place of the end, so that the reader commits nothing. */
  Arrival(InputStream content, long maxBytes, Runnable progress, Runnable whole) {
    super(content);
    this.maxBytes = maxBytes;
    this.progress = progress;
    this.whole = whole;
  }

  static void requireWithin(long maxBytes, long count) {
    if (count > maxBytes) {
      throw new CubbyException(
          ErrorCode.TOO_LARGE,
          "The upload is over %s, the most that this sandbox takes."
              .formatted(Texts.bytes(maxBytes)),
          "Send something smaller. The owner can raise sandbox.disk and files.max-transfer.");
    }
  }

  @Override
  protected void afterRead(int bytes) {
    count += Math.max(bytes, 0);
    requireWithin(maxBytes, count);
    if (bytes < 0 && !ended) {
      whole.run();
      ended = true;
    } else if (System.nanoTime() - reported > REPORT_NANOS) {
      reported = System.nanoTime();
      progress.run();
    }
  }
}
