package dev.cubby.worker.linux;

import java.util.Set;

/** The extended attributes in which an overlay keeps its own records. */
public final class OverlayAttributes {
  /** Only the machine's root can set {@code trusted} ones. */
  private static final String PREFIX =
      UserNamespace.isNested() ? "user.overlay." : "trusted.overlay.";

  public static final String OPAQUE = PREFIX + "opaque";
  public static final String REDIRECT = PREFIX + "redirect";

  /** The mount option that goes with them. Linux trusts no redirect in a {@code user} attribute. */
  public static final String MOUNT_OPTION =
      UserNamespace.isNested() ? "userxattr" : "redirect_dir=on";

  private static final Set<String> BOOKKEEPING =
      Set.of(PREFIX + "uuid", PREFIX + "origin", PREFIX + "impure");

  private OverlayAttributes() {}

  /** Overlay writes these for itself, also when it only mounts or reads. */
  public static boolean isBookkeeping(String key) {
    return BOOKKEEPING.contains(key);
  }

  /** Overlay stores a sandbox's own attributes of that form with "overlay." once more. */
  static boolean includes(String key) {
    return key.startsWith(PREFIX) && !key.startsWith(PREFIX + "overlay.");
  }
}
