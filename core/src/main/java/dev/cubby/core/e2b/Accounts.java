package dev.cubby.core.e2b;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.core.file.HomePaths;
import dev.cubby.core.sandbox.Sandboxes;
import org.jspecify.annotations.Nullable;

/** Looks up a sandbox's users. */
public final class Accounts {
  private final Sandboxes sandboxes;

  Accounts(Sandboxes sandboxes) {
    this.sandboxes = sandboxes;
  }

  /** The user of that name or number, or else the template's. */
  public Account find(Access access, @Nullable String typed) {
    String user = access.user(typed);
    String home = HomePaths.home(sandboxes.use(access.caller(), access.reference()), user);
    return new Account(
        user, home, requireNonNullElse(access.sandbox().blueprint().directory(), home));
  }
}
