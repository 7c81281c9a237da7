package dev.cubby.core.sandbox;

import static dev.cubby.sdk.SandboxStatus.EXPIRED;
import static dev.cubby.sdk.SandboxStatus.FAILED;
import static dev.cubby.sdk.SandboxStatus.FROZEN;
import static dev.cubby.sdk.SandboxStatus.INTERRUPTED;
import static dev.cubby.sdk.SandboxStatus.PARKED;
import static dev.cubby.sdk.SandboxStatus.QUEUED;
import static dev.cubby.sdk.SandboxStatus.READY;
import static dev.cubby.sdk.SandboxStatus.STARTING;
import static dev.cubby.sdk.SandboxStatus.STOPPING;
import static dev.cubby.sdk.SandboxStatus.TERMINATED;

import dev.cubby.sdk.SandboxStatus;
import java.util.EnumSet;
import java.util.Set;

/**
 * The state machine. Only a sandbox with processes passes through {@code stopping}; any other ends
 * at once, so that a stalled runtime cannot hold up its end. A rewind leads back to {@code
 * starting}. One that the runtime has queued may be ready, or interrupted, next. One that loses a
 * workspace's latest files as it stops is interrupted.
 */
final class Moves {
  private Moves() {}

  static Set<SandboxStatus> from(SandboxStatus status) {
    return switch (status) {
      case QUEUED -> EnumSet.of(STARTING, READY, INTERRUPTED, PARKED, TERMINATED, EXPIRED, FAILED);
      case STARTING -> EnumSet.of(READY, PARKED, TERMINATED, EXPIRED, FAILED, INTERRUPTED);
      case READY -> EnumSet.of(STARTING, FROZEN, PARKED, STOPPING, INTERRUPTED);
      case FROZEN -> EnumSet.of(STARTING, READY, PARKED, STOPPING, INTERRUPTED);
      case PARKED -> EnumSet.of(QUEUED, TERMINATED, EXPIRED, INTERRUPTED);
      case STOPPING -> EnumSet.of(TERMINATED, EXPIRED, INTERRUPTED);
      case TERMINATED, EXPIRED, FAILED, INTERRUPTED -> EnumSet.noneOf(SandboxStatus.class);
    };
  }
}
