package dev.cubby.core.path;

import org.jspecify.annotations.Nullable;

/**
 * One change in a watched folder.
 *
 * @param name relative to that folder, which is itself {@code .}
 * @param details if they were asked for, and something was still there
 */
public record PathChange(Kind kind, String name, @Nullable PathDetails details) {
  /** What happened. A move is a {@code RENAME} of the old name and a {@code CREATE} of the new. */
  public enum Kind {
    CREATE,
    WRITE,
    REMOVE,
    RENAME,
    ATTRIBUTES
  }
}
