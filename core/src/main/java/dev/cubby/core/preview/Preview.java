package dev.cubby.core.preview;

import dev.cubby.core.service.ServiceRow;

/**
 * A service as one browser reaches it.
 *
 * @param origin as the browser has it
 * @param underLocalhost whether that is a name which dev servers trust by themselves
 */
public record Preview(ServiceRow service, String origin, boolean underLocalhost) {
  /** Paths below this are Cubby's own on every preview that has the script. */
  public static final String OWN_PATHS = "/__cubby/";

  /** The host and port of {@link #origin}. */
  String authority() {
    return origin.substring(origin.indexOf("://") + 3);
  }

  String scheme() {
    return origin.substring(0, origin.indexOf("://"));
  }
}
