package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import dev.cubby.sdk.CubbyException;
import java.util.regex.Pattern;

/** Names an image's content: {@code sha256:} and 64 hexadecimal digits. */
public record ImageDigest(@JsonValue String value) {
  private static final Pattern FORM = Pattern.compile("sha256:[0-9a-f]{64}");

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public ImageDigest {
    if (!FORM.matcher(value).matches()) {
      throw CubbyException.invalid(
          "That is not an image digest.", "Write sha256: and 64 hexadecimal digits.");
    }
  }

  public String hex() {
    return value.substring(value.indexOf(':') + 1);
  }

  @Override
  public String toString() {
    return value;
  }
}
