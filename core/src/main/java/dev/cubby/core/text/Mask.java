package dev.cubby.core.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.BitSet;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.lang3.ArrayUtils;
import org.jspecify.annotations.Nullable;

/**
 * Overwrites secret values with asterisks. Lengths stay as they were, so offsets into output and
 * files still hold.
 */
public final class Mask {
  public static final Mask NONE = new Mask(List.of(), List.of());

  /** Shorter values would blot out ordinary words and numbers. */
  public static final int SHORTEST = 8;

  private static final int SHORTEST_LINE = 16;

  /** So would production, localhost or 127.0.0.1, which a .env file holds beside its keys. */
  private static final Pattern ORDINARY = Pattern.compile("[A-Za-z]{1,15}|[\\d.]{1,15}");

  private static final char ESCAPE = 0x1b;

  /** What grep and its kin put round a match, which may be a part of a value. */
  private static final Pattern COLOUR = Pattern.compile("\\e\\[[\\d;:]{0,40}[mK]");

  private final List<byte[]> values;
  private final List<byte[]> awaited;
  private final BitSet beginnings = new BitSet(1 << 16);
  private final int longest;

  /**
   * Masks both kinds of value alike.
   *
   * @param known those that a sandbox may know
   * @param unknown those that it must not learn. Their beginnings are never held back, since the
   *     delay would let it guess them byte by byte.
   */
  public Mask(Collection<String> known, Collection<String> unknown) {
    awaited = patterns(known);
    values = Stream.concat(awaited.stream(), patterns(unknown).stream()).toList();
    values.forEach(value -> beginnings.set(pairAt(value, 0)));
    longest = values.stream().mapToInt(value -> value.length).max().orElse(0);
  }

  public static boolean covers(String value) {
    return value.strip().getBytes(UTF_8).length >= SHORTEST
        && !ORDINARY.matcher(value.strip()).matches();
  }

  /** In bytes; 0 if there is nothing to mask. */
  public int longest() {
    return longest;
  }

  public String apply(String text) {
    if (values.isEmpty()) {
      return text;
    }
    byte[] plain = text.getBytes(UTF_8);
    byte[] masked = apply(plain);
    return Arrays.equals(plain, masked) ? text : new String(masked, UTF_8);
  }

  public @Nullable String applyOrNull(@Nullable String text) {
    return text == null ? null : apply(text);
  }

  /** For text that was cut short: a value's beginning at its end is left out. */
  public String applyToCut(String text) {
    byte[] plain = text.getBytes(UTF_8);
    return new String(apply(plain), 0, plain.length - unfinished(plain), UTF_8);
  }

  /** Returns a copy. Colour codes inside a value stay. */
  public byte[] apply(byte[] plain) {
    byte[] masked = overwrite(plain);
    if (values.isEmpty() || !ArrayUtils.contains(plain, (byte) ESCAPE)) {
      return masked;
    }
    BitSet coloured = new BitSet(plain.length);
    Matcher codes = COLOUR.matcher(new String(plain, ISO_8859_1));
    while (codes.find()) {
      coloured.set(codes.start(), codes.end());
    }
    byte[] shown = overwrite(codes.replaceAll("").getBytes(ISO_8859_1));
    for (int from = 0, to = coloured.nextClearBit(0);
        from < shown.length;
        from++, to = coloured.nextClearBit(to + 1)) {
      masked[to] = shown[from] == '*' ? shown[from] : masked[to];
    }
    return masked;
  }

  /** Values that overlap are all found, since it is the original that is searched. */
  private byte[] overwrite(byte[] plain) {
    byte[] masked = plain.clone();
    for (int at = 0; at + SHORTEST <= plain.length; at++) {
      if (beginnings.get(pairAt(plain, at))) {
        for (byte[] value : values) {
          int end = at + value.length;
          if (end <= plain.length && Arrays.equals(plain, at, end, value, 0, value.length)) {
            Arrays.fill(masked, at, end, (byte) '*');
          }
        }
      }
    }
    return masked;
  }

  /** How many bytes at the end could be the beginning of a known value. */
  int unfinished(byte[] plain) {
    for (int length = Math.min(longest - 1, plain.length); length > 0; length--) {
      int at = plain.length - length;
      if (length == 1 || beginnings.get(pairAt(plain, at))) {
        for (byte[] value : awaited) {
          if (value.length > length && Arrays.equals(plain, at, plain.length, value, 0, length)) {
            return length;
          }
        }
      }
    }
    return 0;
  }

  /** Terminals and logs part the lines of a value such as a private key, so each counts too. */
  private static List<byte[]> patterns(Collection<String> values) {
    return values.stream()
        .filter(Mask::covers)
        .flatMap(value ->
            Stream.concat(
                Stream.of(value),
                value.lines().filter(line -> line.strip().length() >= SHORTEST_LINE)))
        .map(String::strip)
        .distinct()
        .map(value -> value.getBytes(UTF_8))
        .toList();
  }

  private static int pairAt(byte[] bytes, int at) {
    return Byte.toUnsignedInt(bytes[at]) << 8 | Byte.toUnsignedInt(bytes[at + 1]);
  }
}
