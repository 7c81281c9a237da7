package dev.cubby.kubernetes.pod;

import static java.util.Objects.requireNonNull;

import dev.cubby.core.id.DiskId;
import dev.cubby.core.id.ImageDigest;
import dev.cubby.core.id.SandboxId;
import dev.cubby.core.runtime.Limits;
import dev.cubby.core.runtime.Loss;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A pod as stored.
 *
 * @param claim the sandbox that it is for
 * @param address its guest's, once it runs
 * @param unsavedAt when it was halted, and its files could not be saved
 * @param since when it was recorded, or last changed its state
 */
record PodRow(
    String name,
    State state,
    ImageDigest image,
    Limits limits,
    String shape,
    @Nullable Claim claim,
    @Nullable String address,
    @Nullable Loss loss,
    @Nullable Instant unsavedAt,
    Instant since) {

  enum State {
    WARM,
    /** For one test of the cluster. */
    PROBE,
    /** It has no files of its own yet. */
    STARTING,
    /** It has the latest files of its disk. */
    RUNNING,
    /** It is gone, and the row says why. */
    LOST
  }

  record Claim(SandboxId sandbox, long epoch, DiskId disk) {}

  Claim claimed() {
    return requireNonNull(claim);
  }
}
