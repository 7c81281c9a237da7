package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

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

  @Override
  public String toString() {
    return value;
  }
}
