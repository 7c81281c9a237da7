package dev.cubby.core.runtime;

import dev.cubby.core.id.ImageDigest;
import java.time.Instant;
import java.util.List;

/**
 * An image as the machine has it.
 *
 * @param bytes the space that its files take; a derived image shares most of that with its base
 * @param addedAt when it was last added or derived
 * @param formerDigests see {@link Blueprint}
 */
public record StoredImage(
    ImageDigest digest, long bytes, Instant addedAt, List<ImageDigest> formerDigests) {}
