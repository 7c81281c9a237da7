package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import java.time.Instant;
import java.util.List;

/**
 * An image as the machine has it.
 *
 * @param bytes the space that its files take, less what it shares with a base that is here
 * @param addedAt when it was last added or derived
 * @param formerDigests see {@link Blueprint}
 */
public record StoredImage(
    ImageDigest digest, long bytes, Instant addedAt, List<ImageDigest> formerDigests) {}
