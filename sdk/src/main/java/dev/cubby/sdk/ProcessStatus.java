package dev.cubby.sdk;

/** How a command stands. */
public enum ProcessStatus {
  RUNNING,
  /** Ended by itself, with any exit code. */
  EXITED,
  TIMED_OUT,
  /** Ended by a caller, or with its sandbox. */
  STOPPED,
  /** Its outcome is unknown. It is never run again. */
  UNKNOWN
}
