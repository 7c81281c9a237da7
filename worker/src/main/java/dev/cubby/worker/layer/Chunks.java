package dev.cubby.worker.layer;

import java.util.Arrays;

/** The pieces in which files are read and written. One that is all zeros becomes a hole. */
final class Chunks {
  static final int BYTES = 64 << 10;

  private static final byte[] ZEROS = new byte[BYTES];

  private Chunks() {}

  /** The length of the chunk at an offset. */
  static int length(long offset, long end) {
    return (int) Math.min(BYTES, end - offset);
  }

  static boolean isZero(byte[] chunk, int length) {
    return Arrays.equals(chunk, 0, length, ZEROS, 0, length);
  }
}
