package dev.cubby.core.id;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.annotation.JsonValue;

/** Names one snapshot, which may be a checkpoint. */
public record SnapshotId(@JsonValue String value) {
  public static final String PREFIX = "snp";

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  public SnapshotId {
    Ids.check(PREFIX, value);
  }

  public static SnapshotId random() {
    return new SnapshotId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
