package dev.cubby.core.runtime;

import dev.cubby.sdk.Problem;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * An image that comes with Cubby, and is not on the machine yet.
 *
 * @param progress present while it is being prepared
 * @param failure why the last attempt failed
 */
public record AbsentImage(String name, @Nullable String progress, @Nullable Problem failure) {
  /** A sentence for those who wait for it. */
  public Optional<String> news() {
    return Optional.ofNullable(progress)
        .map(stage ->
            "The %s image is being built, which takes a few minutes, once on each machine: %s"
                .formatted(name, stage));
  }
}
