package dev.cubby.core.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Optional;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import org.apache.commons.codec.digest.DigestUtils;

/** AES-256-GCM. A sealed value is its random nonce and then its ciphertext. */
final class Sealer {
  private static final int NONCE_BYTES = 12;
  private static final int TAG_BITS = 128;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec key;

  /** {@code passphrase} is random, and too long to guess. */
  Sealer(String passphrase) {
    this.key = new SecretKeySpec(DigestUtils.sha256(passphrase), "AES");
  }

  /** {@code place} must be given again to open it, so a value cannot be moved to another row. */
  byte[] seal(String value, String place) {
    byte[] nonce = new byte[NONCE_BYTES];
    RANDOM.nextBytes(nonce);
    try {
      byte[] sealed = cipher(Cipher.ENCRYPT_MODE, nonce, place).doFinal(value.getBytes(UTF_8));
      return ByteBuffer.allocate(NONCE_BYTES + sealed.length).put(nonce).put(sealed).array();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot encrypt", e);
    }
  }

  /** Empty if it was sealed with another key. */
  Optional<String> open(byte[] sealed, String place) {
    try {
      return Optional.of(
          new String(
              cipher(Cipher.DECRYPT_MODE, sealed, place)
                  .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES),
              UTF_8));
    } catch (AEADBadTagException _) {
      return Optional.empty();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("Cannot decrypt", e);
    }
  }

  private Cipher cipher(int mode, byte[] nonceFirst, String place) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, key, new GCMParameterSpec(TAG_BITS, nonceFirst, 0, NONCE_BYTES));
    cipher.updateAAD(place.getBytes(UTF_8));
    return cipher;
  }
}
