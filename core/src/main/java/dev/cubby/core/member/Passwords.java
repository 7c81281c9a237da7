package dev.cubby.core.member;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.cubby.core.id.Ids;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.security.MessageDigest;
import java.text.Normalizer;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.bouncycastle.crypto.generators.Argon2BytesGenerator;
import org.bouncycastle.crypto.params.Argon2Parameters;

/** Hashes passwords with Argon2id, into the PHC string format, one at a time. */
final class Passwords {
  private static final int MIN_LENGTH = 8;
  private static final int MAX_LENGTH = 200;
  private static final int MEMORY_KIB = 19 << 10;
  private static final int PASSES = 3;
  private static final int HASH_BYTES = 32;
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final Pattern STORED =
      Pattern.compile("\\$argon2id\\$v=19\\$m=(\\d+),t=(\\d+),p=1\\$([^$]+)\\$([^$]+)");
  private static final Base64.Encoder BASE64 = Base64.getEncoder().withoutPadding();

  /** Checked when a name is unknown, so that the answer takes as long. No password has it. */
  static final String DECOY = format(new byte[16], new byte[HASH_BYTES]);

  /** A hash takes a core and 19 MiB, of which strangers must not get more. */
  private final Semaphore turn = new Semaphore(1, true);

  /** Refuses a password that is too short or too long. */
  String hash(String password) {
    int length = password.codePointCount(0, password.length());
    if (length < MIN_LENGTH || length > MAX_LENGTH) {
      throw CubbyException.invalid(
          "A password has %d to %d characters, and this one has %d."
              .formatted(MIN_LENGTH, MAX_LENGTH, length),
          "A few unrelated words make a good one.");
    }
    byte[] salt = Ids.randomText(24).getBytes(UTF_8);
    return format(salt, derive(password, salt, MEMORY_KIB, PASSES));
  }

  boolean matches(String password, String stored) {
    Matcher parts = STORED.matcher(stored);
    if (!parts.matches()) {
      throw new IllegalStateException("A stored password hash has an unknown form");
    }
    Base64.Decoder base64 = Base64.getDecoder();
    return password.length() <= 2 * MAX_LENGTH
        && MessageDigest.isEqual(
            base64.decode(parts.group(4)),
            derive(
                password,
                base64.decode(parts.group(3)),
                Integer.parseInt(parts.group(1)),
                Integer.parseInt(parts.group(2))));
  }

  private byte[] derive(String password, byte[] salt, int memoryKiB, int passes) {
    awaitTurn();
    try {
      Argon2BytesGenerator argon = new Argon2BytesGenerator();
      argon.init(
          new Argon2Parameters.Builder(Argon2Parameters.ARGON2_id)
              .withSalt(salt)
              .withMemoryAsKB(memoryKiB)
              .withIterations(passes)
              .build());
      byte[] hash = new byte[HASH_BYTES];
      // Keyboards differ in how they write one accented letter.
      argon.generateBytes(
          Normalizer.normalize(password, Normalizer.Form.NFKC).getBytes(UTF_8), hash);
      return hash;
    } finally {
      turn.release();
    }
  }

  private void awaitTurn() {
    try {
      if (turn.tryAcquire(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)) {
        return;
      }
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    throw new CubbyException(
        ErrorCode.NO_CAPACITY, "Too many people are signing in at once.", "Try again in a moment.");
  }

  private static String format(byte[] salt, byte[] hash) {
    return "$argon2id$v=19$m=%s,t=%s,p=1$%s$%s"
        .formatted(MEMORY_KIB, PASSES, BASE64.encodeToString(salt), BASE64.encodeToString(hash));
  }
}
