package dev.cubby.core.text;

import dev.cubby.core.id.Ids;
import dev.cubby.sdk.CubbyException;
import org.jspecify.annotations.Nullable;

/** Checks the names that callers give to sandboxes, snapshots and workspaces. */
public final class Names {
  private static final int MAX_LENGTH = 100;

  private Names() {}

  /** A name must never pass for an id, nor break a URL's path. Blank counts as none. */
  public static @Nullable String check(String field, @Nullable String typed) {
    String name = Texts.label(field, typed, MAX_LENGTH);
    if (name != null
        && (Ids.isId(name)
            || name.matches("\\.\\.?")
            || name.chars().anyMatch(Character::isISOControl))) {
      throw CubbyException.invalid(
          "A name cannot be an id, . or .., or hold control characters.",
          "Choose a plain name, such as fix-login.");
    }
    return name;
  }
}
