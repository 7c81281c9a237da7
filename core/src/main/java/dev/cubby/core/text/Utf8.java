package dev.cubby.core.text;

/** Finds the places where UTF-8 can be cut. */
public final class Utf8 {
  private Utf8() {}

  /** The last place at or before {@code end} that leaves no character unfinished. */
  public static int boundary(byte[] bytes, int end) {
    for (int lead = end - 1; lead >= Math.max(0, end - 3); lead--) {
      if (!isContinuation(bytes[lead])) {
        int length = Integer.numberOfLeadingZeros(~bytes[lead] << 24);
        return length > end - lead && length <= 4 ? lead : end;
      }
    }
    return end;
  }

  /** How many bytes at the start are the rest of a character that began earlier. */
  public static int leftovers(byte[] bytes) {
    int count = 0;
    while (count < Math.min(3, bytes.length) && isContinuation(bytes[count])) {
      count++;
    }
    return count;
  }

  private static boolean isContinuation(byte value) {
    return (value & 0xC0) == 0x80;
  }
}
