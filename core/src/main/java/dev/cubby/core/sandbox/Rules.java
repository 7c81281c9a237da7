package dev.cubby.core.sandbox;

import static java.util.Objects.requireNonNullElse;

import dev.cubby.sdk.Profile;
import dev.cubby.sdk.StartRequest;

/** How a sandbox takes jobs. */
public record Rules(Profile profile, boolean exclusive, boolean terminateOnAbort) {
  static final Rules STANDARD = new Rules(Profile.STANDARD, false, false);

  static Rules of(StartRequest request) {
    Profile profile = requireNonNullElse(request.profile(), Profile.STANDARD);
    boolean strict = profile == Profile.BROWSER;
    return new Rules(
        profile,
        requireNonNullElse(request.exclusive(), strict),
        requireNonNullElse(request.terminateOnAbort(), strict));
  }

  public boolean isBrowser() {
    return profile == Profile.BROWSER;
  }
}
