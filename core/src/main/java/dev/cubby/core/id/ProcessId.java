package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names one command. */
public record ProcessId(@JsonValue String value) {
  public static final String PREFIX = "exe";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public ProcessId {
    Ids.check(PREFIX, value);
  }

  public static ProcessId random() {
    return new ProcessId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
