package dev.cubby.core.id;

import dev.cubby.sdk.CubbyException;
import java.security.SecureRandom;

/** Makes and checks ids: a prefix, an underscore and 20 lower-case base-32 characters. */
public final class Ids {
  private static final String ALPHABET = "0123456789abcdefghjkmnpqrstvwxyz";
  private static final int PREFIX_LENGTH = 3;
  private static final int LENGTH = 20;
  private static final SecureRandom RANDOM = new SecureRandom();

  private Ids() {}

  /** A new id with 100 random bits. */
  public static String random(String prefix) {
    return prefix + '_' + randomText(LENGTH);
  }

  /** Unguessable text, with 5 bits to a character. */
  public static String randomText(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    StringBuilder text = new StringBuilder(length);
    for (byte value : bytes) {
      text.append(ALPHABET.charAt(value & 31));
    }
    return text.toString();
  }

  /** Whether the text has the form of any kind of id. */
  public static boolean isId(String text) {
    return text.length() > PREFIX_LENGTH && isValid(text.substring(0, PREFIX_LENGTH), text);
  }

  public static boolean isValid(String prefix, String id) {
    int start = prefix.length() + 1;
    boolean valid =
        id.length() == start + LENGTH && id.startsWith(prefix) && id.charAt(start - 1) == '_';
    for (int at = start; valid && at < id.length(); at++) {
      valid = ALPHABET.indexOf(id.charAt(at)) >= 0;
    }
    return valid;
  }

  static void check(String prefix, String id) {
    if (!isValid(prefix, id)) {
      throw CubbyException.notFound(
          "That is not an id: one starts with %s_ and has %d more characters."
              .formatted(prefix, LENGTH),
          "Pass the id exactly as it was returned.");
    }
  }
}
