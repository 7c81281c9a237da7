package dev.cubby.core.preview;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Base64;
import org.apache.commons.codec.digest.DigestUtils;

/** The script that previewed pages get. */
public final class PageScript {
  public static final String PATH = Preview.OWN_PATHS + "page.js";

  /** The name of its Trusted Types policy. */
  static final String POLICY = "cubby";

  private static final byte[] BYTES = load();
  static final String HASH =
      "sha256-" + Base64.getEncoder().encodeToString(DigestUtils.sha256(BYTES));

  /** The query changes with the script, so a browser can keep it. */
  static final String TAG =
      "<script src=\""
          + PATH
          + "?"
          + DigestUtils.sha256Hex(BYTES).substring(0, 8)
          + "\" integrity=\""
          + HASH
          + "\"></script>";

  private PageScript() {}

  public static ByteBuffer bytes() {
    return ByteBuffer.wrap(BYTES).asReadOnlyBuffer();
  }

  private static byte[] load() {
    try (InputStream script = requireNonNull(PageScript.class.getResourceAsStream("page.js"))) {
      return script.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
