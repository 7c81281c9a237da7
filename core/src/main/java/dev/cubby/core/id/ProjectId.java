package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names one project. */
public record ProjectId(@JsonValue String value) {
  public static final String PREFIX = "prj";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public ProjectId {
    Ids.check(PREFIX, value);
  }

  public static ProjectId random() {
    return new ProjectId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
