package dev.cubby.worker.layer;

import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.util.concurrent.Semaphore;

/**
 * What one layer's reading or writing holds of the heap that all of them share. Nothing waits for
 * it, so a slow stream holds up no other, and one that feeds another cannot deadlock.
 */
final class HeapShare implements AutoCloseable {
  /** Half the worker's heap, and enough to pipe the largest export into an import. */
  private static final Semaphore FREE_BYTES = new Semaphore(128 << 20);

  private static final int BUFFER_BYTES = 1 << 20;

  private int heldBytes;

  HeapShare() {
    take(BUFFER_BYTES);
  }

  void take(int bytes) {
    if (!FREE_BYTES.tryAcquire(bytes)) {
      throw new CubbyException(
          ErrorCode.UNAVAILABLE,
          "Cubby's machine has no memory left for this: too many large images or snapshots are"
              + " being unpacked or exported at once.",
          "Retry when some of them have finished.");
    }
    heldBytes += bytes;
  }

  void giveBack(int bytes) {
    heldBytes -= bytes;
    FREE_BYTES.release(bytes);
  }

  @Override
  public void close() {
    giveBack(heldBytes);
  }
}
