package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names one step. */
public record StepId(@JsonValue String value) {
  public static final String PREFIX = "stp";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public StepId {
    Ids.check(PREFIX, value);
  }

  public static StepId random() {
    return new StepId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
