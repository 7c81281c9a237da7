package dev.cubby.core.e2b;

import dev.cubby.core.file.HomePaths;
import org.jspecify.annotations.Nullable;

/**
 * A user of a sandbox.
 *
 * @param directory where a call that names no path begins: the template's, else the home
 */
public record Account(String name, String home, String directory) {
  /** Makes a path absolute. As on E2B, a relative one begins at the home. */
  public String resolve(@Nullable String path) {
    return path == null || path.isEmpty() ? directory : HomePaths.resolve(home, path);
  }
}
