package dev.cubby.core.oci;

import dev.cubby.core.id.ImageDigest;
import java.security.MessageDigest;
import java.util.HexFormat;
import org.apache.commons.codec.digest.DigestUtils;

/** SHA-256, written as OCI does. */
public final class Digests {
  private Digests() {}

  public static MessageDigest begin() {
    return DigestUtils.getSha256Digest();
  }

  public static ImageDigest finish(MessageDigest hash) {
    return new ImageDigest("sha256:" + HexFormat.of().formatHex(hash.digest()));
  }

  public static ImageDigest of(byte[] content) {
    return new ImageDigest("sha256:" + DigestUtils.sha256Hex(content));
  }
}
