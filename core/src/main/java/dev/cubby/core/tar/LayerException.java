package dev.cubby.core.tar;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import java.io.IOException;

/** A fault of a layer, not of the machine. Its message is a clause, such as "it is cut short". */
public final class LayerException extends IOException {
  private final ErrorCode code;

  private LayerException(ErrorCode code, String reason) {
    super(reason);
    this.code = code;
  }

  /** {@code INVALID} or {@code TOO_LARGE}. */
  public ErrorCode code() {
    return code;
  }

  /** For a caller who imports a snapshot. */
  public CubbyException asRefusedSnapshot() {
    return new CubbyException(
        code,
        "The snapshot's layer was refused: %s. Nothing was kept.".formatted(getMessage()),
        code == ErrorCode.TOO_LARGE
            ? "Export a smaller snapshot, or ask Cubby's owner for a higher limit."
            : "Export the snapshot again, and check that all of the file was copied.",
        this);
  }

  public static LayerException invalid(String reason) {
    return new LayerException(ErrorCode.INVALID, reason);
  }

  public static LayerException damaged() {
    return invalid("it is damaged, or no tar archive");
  }

  public static LayerException cutShort() {
    return invalid("it is cut short, or no tar archive");
  }

  public static LayerException tooLarge(String reason) {
    return new LayerException(ErrorCode.TOO_LARGE, reason);
  }

  public static String quote(String path) {
    return '"' + Texts.abbreviate(Raw.show(path), 200) + '"';
  }
}
