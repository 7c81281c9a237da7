package dev.cubby.core.file;

import org.jspecify.annotations.Nullable;

/**
 * A path in a sandbox.
 *
 * @param sandbox its id or name
 * @param path absolute, or relative to where commands start
 * @param user whose rights apply; the image's user if absent
 * @param resolved whether Cubby has made the path absolute, from one that the sandbox takes
 */
public record Place(String sandbox, String path, @Nullable String user, boolean resolved) {
  /** A path as a caller wrote it. */
  public Place(String sandbox, String path, @Nullable String user) {
    this(sandbox, path, user, false);
  }
}
