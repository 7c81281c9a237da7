package dev.cubby.core.sandbox;

import dev.cubby.core.call.IdempotencyKey;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.id.SnapshotId;
import dev.cubby.core.runtime.Image;
import dev.cubby.sdk.Isolation;
import dev.cubby.sdk.Sandbox;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A checked request for a new sandbox.
 *
 * @param isolation the least that will do; its project may demand more
 * @param workspace a name or an id
 */
record Order(
    @Nullable String name,
    @Nullable String goal,
    Sandbox.Resources resources,
    Isolation isolation,
    Rules rules,
    Source source,
    @Nullable Parent parent,
    @Nullable String workspace,
    Map<String, String> env,
    Wiring.Fitting fitting,
    boolean checkpoints,
    @Nullable Duration lifetime,
    @Nullable Duration idleTimeout,
    @Nullable IdempotencyKey key) {

  Order with(Isolation granted) {
    return new Order(
        name,
        goal,
        resources,
        granted,
        rules,
        source,
        parent,
        workspace,
        env,
        fitting,
        checkpoints,
        lifetime,
        idleTimeout,
        key);
  }

  /**
   * The sandbox that a fork copies.
   *
   * @param steps how many it has; 0 if the fork is from an earlier checkpoint
   */
  record Parent(SandboxId id, long steps) {
    boolean asItIs() {
      return steps > 0;
    }
  }

  /**
   * What its files begin as.
   *
   * @param image null if it must first be obtained
   * @param chosen whether the caller asked for this, rather than for nothing in particular
   * @param words for its first step
   */
  record Source(
      ImageSource.Wish wish,
      @Nullable Image image,
      @Nullable SnapshotId snapshot,
      boolean chosen,
      String words) {
    static Source of(Image image, @Nullable SnapshotId snapshot, String words) {
      return new Source(
          new ImageSource.Wish(image.name(), List.of()), image, snapshot, true, words);
    }
  }
}
