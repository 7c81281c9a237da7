package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;
import org.jspecify.annotations.Nullable;

/** Names one sandbox. */
public record SandboxId(@JsonValue String value) {
  public static final String PREFIX = "sbx";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public SandboxId {
    Ids.check(PREFIX, value);
  }

  public static SandboxId random() {
    return new SandboxId(Ids.random(PREFIX));
  }

  /**
   * This and the next are written out, since the generated ones are slow under the quick compiler.
   */
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof SandboxId id && value.equals(id.value);
  }

  @Override
  public int hashCode() {
    return value.hashCode();
  }

  @Override
  public String toString() {
    return value;
  }
}
