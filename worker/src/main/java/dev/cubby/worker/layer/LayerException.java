package dev.cubby.worker.layer;

import dev.cubby.core.text.Texts;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.worker.linux.Raw;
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

  static LayerException invalid(String reason) {
    return new LayerException(ErrorCode.INVALID, reason);
  }

  static LayerException damaged() {
    return invalid("it is damaged, or no tar archive");
  }

  static LayerException cutShort() {
    return invalid("it is cut short, or no tar archive");
  }

  static LayerException tooLarge(String reason) {
    return new LayerException(ErrorCode.TOO_LARGE, reason);
  }

  static String quote(String path) {
    return '"' + Texts.abbreviate(Raw.show(path), 200) + '"';
  }
}
