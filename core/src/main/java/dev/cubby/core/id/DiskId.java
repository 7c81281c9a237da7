package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names one disk. */
public record DiskId(@JsonValue String value) {
  public static final String PREFIX = "dsk";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public DiskId {
    Ids.check(PREFIX, value);
  }

  public static DiskId random() {
    return new DiskId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
