package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names one workspace. */
public record WorkspaceId(@JsonValue String value) {
  public static final String PREFIX = "wsp";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public WorkspaceId {
    Ids.check(PREFIX, value);
  }

  public static WorkspaceId random() {
    return new WorkspaceId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
