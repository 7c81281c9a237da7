package dev.cubby.core.text;

import java.util.Arrays;

/** Masks one stream, piece by piece. For one thread. */
public final class Masking {
  private Mask mask = Mask.NONE;

  /** The end of what has come, unmasked. Its last {@link #held} bytes have not been given out. */
  private byte[] recent = {};

  private int held;

  /** Returns what can be shown now: all that has come, less an end that may grow into a value. */
  public byte[] take(Mask present, byte[] piece) {
    mask = present;
    if (mask.longest() == 0 && held == 0) {
      recent = new byte[0];
      return piece;
    }
    byte[] plain = Arrays.copyOf(recent, recent.length + piece.length);
    System.arraycopy(piece, 0, plain, recent.length, piece.length);
    int from = recent.length - held;
    held = Math.min(mask.unfinished(plain), plain.length - from);
    int to = plain.length - held;
    recent = Arrays.copyOfRange(plain, Math.max(0, to - mask.longest()), plain.length);
    return Arrays.copyOfRange(mask.apply(plain), from, to);
  }

  public int held() {
    return held;
  }

  /** Gives out what is held. If the value's end comes after all, that is still masked. */
  public byte[] release() {
    byte[] rest = Arrays.copyOfRange(mask.apply(recent), recent.length - held, recent.length);
    held = 0;
    return rest;
  }
}
