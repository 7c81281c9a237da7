package dev.cubby.worker;

import org.jspecify.annotations.Nullable;

/**
 * The result of one check of this machine.
 *
 * @param remedy what the owner can do about it, if anything
 */
public record Finding(String name, Level level, String detail, @Nullable String remedy) {
  /** How much a finding matters. */
  public enum Level {
    OK,
    /** Sandboxes run, but something is not enforced or may run out. */
    WARNING,
    /** Sandboxes cannot run. */
    FAILED
  }

  static Finding ok(String name, String detail) {
    return new Finding(name, Level.OK, detail, null);
  }

  static Finding warning(String name, String detail, String remedy) {
    return new Finding(name, Level.WARNING, detail, remedy);
  }

  static Finding failed(String name, String detail, String remedy) {
    return new Finding(name, Level.FAILED, detail, remedy);
  }
}
