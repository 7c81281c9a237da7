package dev.cubby.core;

import dev.cubby.core.runtime.AbsentImage;
import dev.cubby.core.runtime.Images;
import dev.cubby.sdk.CubbyException;
import dev.cubby.sdk.ErrorCode;
import dev.cubby.sdk.Health;
import dev.cubby.sdk.Problem;
import java.util.Optional;

/** Whether one server can start sandboxes, and what it is still busy with. */
final class HealthCheck {
  private final Images images;
  private final Upkeep upkeep;

  HealthCheck(Images images, Upkeep upkeep) {
    this.images = images;
    this.upkeep = upkeep;
  }

  Health run() {
    String notice;
    try {
      notice =
          images.absent().stream()
              .flatMap(image -> image.news().or(() -> failure(image)).stream())
              .findFirst()
              .orElse(null);
    } catch (CubbyException e) {
      return new Health(false, e.problem(), null);
    }
    return upkeep.hasTakenStock()
        ? new Health(true, null, notice)
        : new Health(
            false,
            new Problem(
                ErrorCode.UNAVAILABLE,
                "The server is still taking stock of its sandboxes.",
                "Retry in a moment."),
            notice);
  }

  /** Anyone may ask for the health, so the build's own words stay in the log. */
  private static Optional<String> failure(AbsentImage image) {
    return Optional.ofNullable(image.failure())
        .map(_ ->
            "The %s image could not be built; the server's log says why.".formatted(image.name()));
  }
}
