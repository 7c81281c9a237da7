package dev.cubby.core.egress;

/** How a sandbox names the host's loopback, since its own {@code localhost} is itself. */
public final class Loopback {
  /** Refused like any private destination, unless it is a mirror's or the owner allows it. */
  public static final String NAME = "host.cubby.internal";

  private Loopback() {}
}
