package dev.cubby.core.runtime;

/** How deeply a started sandbox rests. */
public enum Rest {
  AWAKE,
  /** Its processes keep their memory, and get no CPU. */
  FROZEN,
  /** Its processes are ended. Only a new start brings it back. */
  PARKED
}
