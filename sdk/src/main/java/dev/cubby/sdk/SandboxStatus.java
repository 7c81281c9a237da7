package dev.cubby.sdk;

/** Where a sandbox is in its life. The last four are final. */
public enum SandboxStatus {
  /** Waiting for room on the machine. */
  QUEUED,
  STARTING,
  READY,
  /** Memory kept, no CPU. */
  FROZEN,
  /** Disk kept, no processes. */
  PARKED,
  STOPPING,
  /** Stopped by a caller. */
  TERMINATED,
  /** Reached a deadline that a caller set. */
  EXPIRED,
  /** Never started. */
  FAILED,
  /** Its machine and disk were lost. */
  INTERRUPTED;

  public boolean isFinal() {
    return this == TERMINATED || this == EXPIRED || this == FAILED || this == INTERRUPTED;
  }
}
