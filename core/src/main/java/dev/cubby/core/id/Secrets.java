package dev.cubby.core.id;

import org.apache.commons.codec.digest.DigestUtils;

/** How random secrets are stored. They are too long to guess, so a fast hash is enough. */
public final class Secrets {
  private Secrets() {}

  public static String hash(String secret) {
    return DigestUtils.sha256Hex(secret);
  }
}
