package dev.cubby.sdk;

import dev.cubby.sdk.internal.Doc;
import org.jspecify.annotations.Nullable;

/** Asks a person for a review, or looks at one that was asked for. */
public record ReviewRequest(
    @Doc(
            "What the person should try and judge, in their language; at most 4,000 characters."
                + " Default: the sandbox's goal.")
        @Nullable String what,
    @Doc("Check or wait for this earlier review, and ask for no new one.")
        @Nullable String reviewId,
    @Doc(
            "What the link opens: web, a running web app; or box, the sandbox's screen with its"
                + " mouse and keyboard. Default: web if there is a web service or a port, else"
                + " box.")
        Review.@Nullable Subject open,
    @Doc("The port of the web app. Default: that of the first web service.") @Nullable Integer port,
    @Doc("Seconds to wait for the answer (default 45). 0 returns shareUrl at once.")
        @Nullable Double waitSec) {
  /** A new review, which returns at once. */
  public static ReviewRequest of(String what) {
    return new ReviewRequest(what, null, null, null, 0.0);
  }
}
