package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names one blob. */
public record BlobId(@JsonValue String value) {
  public static final String PREFIX = "blb";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public BlobId {
    Ids.check(PREFIX, value);
  }

  public static BlobId random() {
    return new BlobId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
