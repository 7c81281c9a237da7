package dev.cubby.sdk.internal;

/** Names of HTTP headers that the server and the client share. */
public final class Headers {
  /** What a snapshot's archive cannot hold, one sentence to a line and percent-encoded. */
  public static final String LEFT_OUT = "X-Cubby-Left-Out";

  private Headers() {}
}
