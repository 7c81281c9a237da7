package dev.cubby.core.id;

/** Names one pull of an image. */
public record PullId(String value) {
  public static final String PREFIX = "pul";

  public PullId {
    Ids.check(PREFIX, value);
  }

  public static PullId random() {
    return new PullId(Ids.random(PREFIX));
  }

  @Override
  public String toString() {
    return value;
  }
}
