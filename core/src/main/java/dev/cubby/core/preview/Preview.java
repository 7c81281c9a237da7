package dev.cubby.core.preview;

import dev.cubby.core.service.ServiceRow;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A service as one browser reaches it.
 *
 * @param origin as the browser has it
 * @param underLocalhost whether that is a name which dev servers trust by themselves
 * @param pass what the browser has for a preview that is limited to members
 * @param keeper says whether it is still open, where no stored key opened it
 */
public record Preview(
    Doors.Door door,
    String origin,
    boolean underLocalhost,
    @Nullable String pass,
    @Nullable BooleanSupplier keeper) {
  /** Paths below this are Cubby's own on every preview that has the script. */
  public static final String OWN_PATHS = "/__cubby/";

  /** The script with which a review's page captures the app. Only a review's key gets it. */
  public static final String CAPTURE_PATH = OWN_PATHS + "capture.js";

  Preview(Doors.Door door, String origin, boolean underLocalhost, @Nullable String pass) {
    this(door, origin, underLocalhost, pass, null);
  }

  /** For a caller whom {@code keeper} has let in. */
  public static Preview kept(
      ServiceRow service, String origin, boolean underLocalhost, BooleanSupplier keeper) {
    return new Preview(
        new Doors.Door("", service, Doors.Kind.ANYONE), origin, underLocalhost, null, keeper);
  }

  ServiceRow service() {
    return door.service();
  }

  /** Whether a review's page frames it. */
  public boolean isForReview() {
    return door.kind() == Doors.Kind.GUEST;
  }

  /** The host and port of {@link #origin}. */
  String authority() {
    return origin.substring(origin.indexOf("://") + 3);
  }

  String scheme() {
    return origin.substring(0, origin.indexOf("://"));
  }
}
