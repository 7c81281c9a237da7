package dev.cubby.core.file;

import org.jspecify.annotations.Nullable;

/**
 * A path in a sandbox.
 *
 * @param sandbox its id or name
 * @param path absolute, or relative to where commands start
 * @param user whose rights apply; the image's user if absent
 */
public record Place(String sandbox, String path, @Nullable String user, Clearance clearance) {
  /** Which of the sandbox's rules have been met already. */
  public enum Clearance {
    NONE,
    /** Cubby has made the path absolute, from one that the sandbox takes. */
    PATH,
    /** That, for work which holds the sandbox's turn. */
    PATH_AND_TURN,
    /** None, for a caller who only looks: that wakes nothing, and is no activity. */
    LOOKING
  }

  /** A path as a caller wrote it. */
  public Place(String sandbox, String path, @Nullable String user) {
    this(sandbox, path, user, Clearance.NONE);
  }
}
