package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import java.util.Map;

/**
 * An immutable root file system and how to run commands in it.
 *
 * @param user empty for root
 * @param directory empty for {@code /workspace}
 */
public record Image(
    String name, ImageDigest digest, Map<String, String> env, String user, String directory) {
  /** The variable by which an image says that it has the default image's screen and browser. */
  public static final String SCREEN = "CUBBY_SCREEN";

  public boolean hasScreen() {
    return env.containsKey(SCREEN);
  }
}
