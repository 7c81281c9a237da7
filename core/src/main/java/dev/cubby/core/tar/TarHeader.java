package dev.cubby.core.tar;

import java.math.BigInteger;
import java.util.Arrays;

/** One header block of a tar archive. */
final class TarHeader {
  record Field(int offset, int length) {}

  static final int BYTES = 512;
  static final Field NAME = new Field(0, 100);
  static final Field MODE = new Field(100, 8);
  static final Field UID = new Field(108, 8);
  static final Field GID = new Field(116, 8);
  static final Field SIZE = new Field(124, 12);
  static final Field MODIFIED = new Field(136, 12);
  static final Field TYPE = new Field(156, 1);
  static final Field TARGET = new Field(157, 100);
  static final Field MAGIC = new Field(257, 8);
  static final Field PREFIX = new Field(345, 155);

  private static final Field CHECKSUM = new Field(148, 8);

  private final byte[] block;

  TarHeader(byte[] block) {
    this.block = block;
  }

  static int padding(long bytes) {
    return (int) (-bytes & (BYTES - 1));
  }

  boolean isEnd() {
    return Arrays.equals(block, new byte[BYTES]);
  }

  boolean isIntact() throws LayerException {
    return number(CHECKSUM) == checksum();
  }

  String text(Field field) {
    return beforeNul(Raw.of(bytes(field)));
  }

  /** Octal, or GNU's two's complement if the first bit is set. */
  long number(Field field) throws LayerException {
    byte[] bytes = bytes(field);
    try {
      if (bytes[0] < 0) {
        bytes[0] = (byte) ((byte) (bytes[0] << 1) >> 1);
        return new BigInteger(bytes).longValueExact();
      }
      String digits = Raw.of(bytes).trim();
      return digits.isEmpty() ? 0 : Long.parseUnsignedLong(beforeNul(digits).trim(), 8);
    } catch (ArithmeticException | NumberFormatException e) {
      throw LayerException.damaged();
    }
  }

  /** Returns whether all of it fitted. */
  boolean set(Field field, String text) {
    int length = Math.min(text.length(), field.length());
    System.arraycopy(Raw.bytes(text), 0, block, field.offset(), length);
    return length == text.length();
  }

  /** Returns whether it fitted; if not, the field says zero. */
  boolean set(Field field, long number) {
    int digits = field.length() - 1;
    boolean fits = number >= 0 && number < 1L << (3 * digits);
    String octal = Long.toOctalString(fits ? number : 0);
    set(field, "0".repeat(digits - octal.length()) + octal);
    return fits;
  }

  byte[] sealed() {
    set(CHECKSUM, checksum());
    return block;
  }

  static String beforeNul(String text) {
    int end = text.indexOf('\0');
    return end < 0 ? text : text.substring(0, end);
  }

  private long checksum() {
    long sum = 0;
    for (int at = 0; at < BYTES; at++) {
      boolean own = at >= CHECKSUM.offset() && at < CHECKSUM.offset() + CHECKSUM.length();
      sum += own ? ' ' : Byte.toUnsignedInt(block[at]);
    }
    return sum;
  }

  private byte[] bytes(Field field) {
    return Arrays.copyOfRange(block, field.offset(), field.offset() + field.length());
  }
}
